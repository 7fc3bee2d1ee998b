#include "compiler/import/Import.h"
#include "compiler/inspect/Inspect.h"
#include "compiler/pipeline/Compile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Signals.h"

#include <CLI/CLI.hpp>
#include <csignal>

using mlir::precast::CompileOptions;

constexpr int kRefused = 1;
constexpr int kWrongUsage = 2;

static void addDim(const std::string &argument, CompileOptions &options) {
  auto [name, text] = llvm::StringRef(argument).rsplit('=');
  int64_t extent = 0;
  if (name.empty() || text.getAsInteger(10, extent) || extent < 1)
    throw CLI::ValidationError("--dim", "expected NAME=N with one positive N, "
                                        "found " +
                                            argument);
  if (options.dims.try_emplace(name.str(), extent).first->second != extent)
    throw CLI::ValidationError("--dim", name.str() + " is given twice");
}

static void declarePorts(CLI::App &command, CompileOptions &options) {
  command.add_flag("--integer-inputs", options.integerInputs,
                   "Take quantized inputs, in place of floats");
  command.add_flag("--integer-outputs", options.integerOutputs,
                   "Give quantized outputs, in place of floats");
  CLI::Option *frame =
      command
          .add_option(
              "--frame-input", options.frameInput,
              "Take an image as 8-bit pixels: rgb, bgr, rgba, bgra or gray")
          ->option_text("[INPUT=]FORMAT");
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
  CLI::Option *prefix =
      command
          .add_option("--symbol-prefix", options.symbolPrefix,
                      "Starts an object's symbols (default: its name)")
          ->option_text("NAME");
  CLI::Option *external =
      command.add_flag("--external-weights", options.externalWeights,
                       "Leave an object's weights in a file beside it");
  command.final_callback([&options, prefix, external] {
    for (CLI::Option *option : {prefix, external})
      if (*option && options.emit != "object")
        throw CLI::RequiresError(option->get_name(), "--emit object");
  });
  for (CLI::Option *limit :
       {command.add_option("--max-ram", options.maxRam,
                           "Fail if it needs more RAM, as in 256KiB"),
        command.add_option("--max-flash", options.maxFlash,
                           "Fail if the program and its weights are larger")})
    limit->option_text("SIZE")->transform(
        CLI::AsSizeValue(/*kb_is_1000=*/true));
}

static CLI::App *declareCompile(CLI::App &app, CompileOptions &options) {
  CLI::App *command =
      app.add_subcommand("compile", "Compile a model to a program");
  command
      ->add_option("MODEL", options.model,
                   "An .onnx or .pt2 file, or .mlir text")
      ->required();
  command
      ->add_option("-o", options.output,
                   "The program to write; OUT.weights goes beside it")
      ->option_text("OUT.precast")
      ->required();
  command
      ->add_option("--target", options.target,
                   "CPUs, with commas: host (the default), names such as "
                   "x86-64-v3 and aarch64-i8mm, or TRIPLE+FEATURE; portable "
                   "emits no machine code")
      ->option_text("TARGETS")
      ->check(mlir::precast::checkTarget);
  command->add_option("--dim", "Fix a symbolic dimension; may be repeated")
      ->option_text("NAME=N")
      ->take_all()
      ->each([&](const std::string &argument) { addDim(argument, options); });
  command
      ->add_option("--output", options.outputTensors,
                   "Cut the model at this tensor; may be repeated")
      ->option_text("TENSOR")
      ->allow_extra_args(false);

  CLI::Option *calibration =
      command
          ->add_option("--calibration", options.calibration,
                       "A folder of .npz, one sample each, keyed by input name")
          ->option_text("PATH");
  CLI::Option *quantize = command
                              ->add_option("--quantize", options.quantize,
                                           "Use 8-bit weights and activations")
                              ->check(CLI::IsMember({"w8a8"}))
                              ->needs(calibration);
  calibration->needs(quantize);

  CLI::Option *delegate =
      command
          ->add_option("--delegate", options.delegate,
                       "Offer each op to this backend before the CPU")
          ->check(CLI::IsMember({"qnn"}));
  command
      ->add_option("--soc", options.soc, "The delegate's SoC (default: SM8650)")
      ->option_text("NAME")
      ->needs(delegate);
  command
      ->add_flag("--require-full-delegation", options.requireFullDelegation,
                 "Fail if the delegate declines any op")
      ->needs(delegate);

  declarePorts(*command, options);
  declareEmission(*command, options);
  command
      ->add_option("--print-ir-after", options.printIrAfter,
                   "Print the IR after a stage, in place of the summary")
      ->check(CLI::IsMember(mlir::precast::getStageNames()));
  return command;
}

static int fail(int exitStatus, const llvm::Twine &message) {
  llvm::errs() << "error: " << message << '\n';
  return exitStatus;
}

using Printer = void (*)(const llvm::json::Object &, llvm::raw_ostream &);

static void printJson(const llvm::json::Object &program,
                      llvm::raw_ostream &stream) {
  stream << llvm::formatv("{0:2}\n",
                          llvm::json::Value(llvm::json::Object(program)));
}

static int inspect(const std::string &path, Printer print) {
  llvm::Expected<llvm::json::Object> program =
      mlir::precast::describeProgram(path);
  if (!program)
    return fail(kRefused, llvm::toString(program.takeError()));
  print(*program, llvm::outs());
  return 0;
}

static int compile(const CompileOptions &options) {
  auto description = mlir::precast::compile(options, llvm::errs());
  if (failed(description))
    return kRefused;
  if (options.printIrAfter.empty())
    mlir::precast::printSummary(*description, llvm::outs());
  return 0;
}

static int run(int argc, char **argv) {
  CLI::App app("Compiles neural networks ahead of time.", "precast");
  app.set_version_flag("--version", "precast " PRECAST_VERSION);
  app.require_subcommand(1);

  CompileOptions options;
  CLI::App *compileCommand = declareCompile(app, options);

  std::string program;
  bool json = false;
  CLI::App *inspectCommand =
      app.add_subcommand("inspect", "Verify a program and describe it");
  inspectCommand->add_option("PROGRAM", program, "A .precast file")->required();
  inspectCommand->add_flag("--json", json, "Describe it as one JSON object");

  CLI::App *operatorsCommand = app.add_subcommand(
      "operators", "List the supported ONNX ops and their opsets");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ParseError &error) {
    return fail(kWrongUsage,
                llvm::Twine(error.what()) + " (see precast --help)");
  }
  if (compileCommand->parsed())
    return compile(options);
  if (operatorsCommand->parsed()) {
    mlir::precast::printOperators(llvm::outs());
    return 0;
  }
  return inspect(program, json ? printJson : mlir::precast::printDetails);
}

int main(int argc, char **argv) {
  // A closed pipe or a file size limit then fails the write, not the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_new_handler([] {
    llvm::sys::RunInterruptHandlers();
    std::_Exit(fail(kRefused, "out of memory"));
  });

  int status = run(argc, argv);
  llvm::outs().flush();
  if (llvm::outs().has_error()) {
    llvm::outs().clear_error();
    return fail(kRefused, "cannot write to standard output");
  }
  return status;
}
