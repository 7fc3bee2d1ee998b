#include "compiler/pipeline/Compile.h"
#include "tools/precast/Commands.h"

namespace mlir::precast {

Command declareTargets(CLI::App &app) {
  return {app.add_subcommand("targets", "List the CPU targets and the SoCs")
              ->footer(""),
          [] {
            printTargets(llvm::outs());
            return 0;
          }};
}

} // namespace mlir::precast
