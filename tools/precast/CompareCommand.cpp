#include "compiler/compare/Compare.h"
#include "tools/precast/Commands.h"
#include "tools/precast/ModelFlags.h"
#include "tools/precast/SampleFlags.h"

namespace mlir::precast {

static int run(const CompareOptions &options, bool asJson) {
  auto report = compare(options, llvm::errs());
  if (failed(report))
    return kRefused;
  if (asJson)
    printJson(std::move(*report));
  else
    printComparison(*report, llvm::outs());
  return 0;
}

Command declareCompare(CLI::App &app) {
  auto options = std::make_shared<CompareOptions>();
  CLI::App *command = app.add_subcommand(
      "compare", "Measure a program against its model, layer by layer");
  command->footer(
      "Example:\n  precast compare model.onnx model.precast --inputs samples/");
  declareModelFlags(*command, options->models, /*takesSeveral=*/false);
  command->add_option("PROGRAM", options->program, "A .precast file")
      ->required();
  declareSampleFlags(
      *command,
      command->add_option("--inputs", options->samples.path, kSamplesHelp)
          ->option_text("PATH")
          ->required(),
      options->samples);
  CLI::Option *json = command->add_flag("--json", "Report as one JSON object");
  return {command, [=] { return run(*options, !json->empty()); }};
}

} // namespace mlir::precast
