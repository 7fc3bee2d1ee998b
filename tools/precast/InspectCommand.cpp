#include "compiler/inspect/Inspect.h"
#include "tools/precast/Commands.h"

namespace mlir::precast {

static int run(const std::string &path, bool asJson) {
  llvm::Expected<llvm::json::Object> program = describeProgram(path);
  if (!program)
    return fail(kRefused, llvm::toString(program.takeError()));
  if (asJson)
    printJson(std::move(*program));
  else
    printDetails(*program, llvm::outs());
  return 0;
}

Command declareInspect(CLI::App &app) {
  CLI::App *command =
      app.add_subcommand("inspect", "Verify a program and describe it");
  command->footer("Example:\n  precast inspect model.precast --json");
  CLI::Option *program =
      command->add_option("PROGRAM", "A .precast file")->required();
  CLI::Option *json =
      command->add_flag("--json", "Describe it as one JSON object");
  return {command,
          [=] { return run(program->as<std::string>(), !json->empty()); }};
}

} // namespace mlir::precast
