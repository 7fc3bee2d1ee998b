#include "compiler/import/Import.h"
#include "tools/precast/Commands.h"

namespace mlir::precast {

Command declareOperators(CLI::App &app) {
  return {app.add_subcommand("operators",
                             "List the supported ONNX ops and their opsets"),
          [] {
            printOperators(llvm::outs());
            return 0;
          }};
}

} // namespace mlir::precast
