#include "compiler/inspect/Inspect.h"
#include "compiler/pipeline/Compile.h"
#include "tools/precast-run/Usage.h"
#include "tools/precast/Commands.h"
#include "tools/precast/DelegateFlags.h"
#include "tools/precast/ModelFlags.h"
#include "tools/precast/QuantizeFlags.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast {

static void declarePorts(CLI::App &command, CompileOptions &options) {
  command.add_flag("--integer-inputs", options.integerInputs,
                   "Take quantized inputs, in place of floats");
  command.add_flag("--integer-outputs", options.integerOutputs,
                   "Give quantized outputs, in place of floats");
  CLI::Option *frame =
      command
          .add_option(
              "--frame-input", options.frameInputs,
              "Take an image as 8-bit pixels: rgb, bgr, rgba, bgra or gray")
          ->option_text("[INPUT=]FORMAT")
          ->allow_extra_args(false);
  for (CLI::Option *list :
       {command.add_option("--frame-mean", options.frameMean,
                           "Subtract this from the pixels, which are 0 to 255"),
        command.add_option("--frame-scale", options.frameScale,
                           "Then multiply them by this")})
    list->option_text("R,G,B")->delimiter(',')->allow_extra_args(false)->needs(
        frame);
}

static void declareEmission(CLI::App &command, CompileOptions &options) {
  command
      .add_option("--emit", options.emit,
                  "A program (the default), or an object file and a C header")
      ->check(CLI::IsMember({"program", "object"}));
  command
      .add_option("--symbol-prefix", options.symbolPrefix,
                  "Starts an object's symbols (default: its name)")
      ->option_text("NAME");
  command.add_flag("--external-weights", options.externalWeights,
                   "Leave an object's weights in a file beside it");
  command
      .add_option("--depfile", options.depfile,
                  "List the files that were read, for Make or Ninja")
      ->option_text("OUT.d");
  for (CLI::Option *limit :
       {command.add_option(
            "--max-ram", options.maxRam,
            "Fail if it needs more RAM, as in 256KiB (default: 16GiB)"),
        command.add_option("--max-flash", options.maxFlash,
                           "Fail if the program and its weights are larger")})
    limit->option_text("SIZE")->transform(::precast::run::toBytes);
}

static CLI::App *declareFlags(CLI::App &app, CompileOptions &options) {
  CLI::App *command =
      app.add_subcommand("compile", "Compile a model to a program");
  command->footer(R"(Examples:
  precast compile model.onnx -o model.precast
  precast compile model.pt2 -o model.precast --dim input_ids:1=1..256 --quantize w4
  precast compile model.onnx -o model.precast --quantize w8a8 --calibration samples/ \
      --target aarch64-dotprod --delegate qnn --soc SM8650)");
  declareModelFlags(*command, options.models, /*takesSeveral=*/true);
  command
      ->add_option("-o", options.output,
                   "The program to write; OUT.weights goes beside it")
      ->option_text("OUT.precast")
      ->required();
  command
      ->add_option_function<std::vector<std::string>>(
          "--target",
          [&options](const std::vector<std::string> &lists) {
            options.target = llvm::join(lists, ",");
          },
          "CPUs, with commas: host (the default), names such as "
          "x86-64-v3 and aarch64-i8mm, or TRIPLE+FEATURE; portable "
          "emits no machine code")
      ->option_text("TARGETS")
      ->allow_extra_args(false)
      ->check(checkTarget);

  declareQuantizeFlags(*command, options.quantize);
  command
      ->add_option("--aimet-encodings", options.aimetEncodings,
                   "Quantize a float ONNX model as this file of AIMET's says")
      ->option_text("IN.encodings")
      ->excludes("--quantize", "--encodings", "--min-sqnr");

  declareDelegateFlags(*command, options);
  declarePorts(*command, options);
  declareEmission(*command, options);
  command
      ->add_option("--print-ir-after", options.printIrAfter,
                   "Print the IR after a stage, in place of the summary")
      ->check(CLI::IsMember(getStageNames()));
  command
      ->add_option(
          "--reproducer", options.reproducer,
          "Save the last stage's passes and IR, for precast-opt to run again")
      ->option_text("OUT.mlir");
  command->add_flag_callback(
      "--quiet", [&options] { options.summarizes = false; },
      "Print no summary, and measure no error for it");
  command->final_callback([command, &options] {
    for (const char *flag : {"--symbol-prefix", "--external-weights"})
      if (command->count(flag) && options.emit != "object")
        throw CLI::RequiresError(flag, "--emit object");
    options.summarizes &= options.printIrAfter.empty();
    completeQuantizeFlags(*command, options.quantize);
    completeDelegateFlags(*command, options);
  });
  return command;
}

static int run(const CompileOptions &options) {
  auto description = compile(options, llvm::errs());
  if (failed(description))
    return kRefused;
  if (options.summarizes)
    printSummary(*description, llvm::outs());
  return 0;
}

Command declareCompile(CLI::App &app) {
  auto options = std::make_shared<CompileOptions>();
  return {declareFlags(app, *options), [=] { return run(*options); }};
}

} // namespace mlir::precast
