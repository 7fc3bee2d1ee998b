#include "tools/precast/CommandLine.h"

#include "tools/precast-run/Usage.h"
#include "tools/precast/Commands.h"
#include "tools/precast/Crashes.h"

namespace mlir::precast {

static int run(int argc, char **argv) {
  CLI::App app("Compiles neural networks ahead of time.", "precast");
  ::precast::run::addVersionFlag(app);
  app.require_subcommand(1);
  app.footer(R"(Examples:
  precast compile model.onnx -o model.precast
  precast report model.precast -o report.html
  precast compile --help)");

  const Command commands[] = {declareCompile(app),   declareInspect(app),
                              declareCompare(app),   declareReport(app),
                              declareOperators(app), declareTargets(app)};
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ParseError &error) {
    return fail(kWrongUsage,
                ::precast::run::explainUsage(app, error, argc, argv));
  }
  for (const Command &command : commands)
    if (command.parser->parsed())
      return command.run();
  return kWrongUsage;
}

int runCommandLine(int argc, char **argv) {
  handleCrashes();
  ::precast::run::ignoreWriteSignals();

  int status = run(argc, argv);
  llvm::outs().flush();
  if (llvm::outs().has_error()) {
    llvm::outs().clear_error();
    return fail(kRefused, "cannot write to standard output");
  }
  return status;
}

} // namespace mlir::precast
