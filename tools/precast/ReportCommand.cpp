#include "compiler/report/Report.h"
#include "tools/precast/Commands.h"

namespace mlir::precast {

Command declareReport(CLI::App &app) {
  auto options = std::make_shared<ReportOptions>();
  CLI::App *command =
      app.add_subcommand("report", "Draw a program as one HTML page");
  command->footer(R"(Example:
  precast-run model.precast --profile --json > profile.json
  precast compare model.onnx model.precast --inputs samples/ --json > compare.json
  precast report model.precast -o report.html --profile profile.json --compare compare.json)");
  command->add_option("PROGRAM", options->program, "A .precast file")
      ->required();
  command->add_option("-o", options->output, "The page to write")
      ->option_text("OUT.html")
      ->required();
  command
      ->add_option(
          "--profile", options->profiles,
          "Times, from precast-run --profile --json; one for each method")
      ->option_text("IN.json")
      ->allow_extra_args(false);
  command
      ->add_option("--compare", options->comparisons,
                   "Errors, from precast compare --json; one for each method")
      ->option_text("IN.json")
      ->allow_extra_args(false);
  return {command, [options] {
            return succeeded(writeReport(*options, llvm::errs())) ? 0
                                                                  : kRefused;
          }};
}

} // namespace mlir::precast
