#include "compiler/backends/qnn/SupportTable.h"
#include "compiler/import/Import.h"
#include "tools/precast/Commands.h"

namespace mlir::precast {

Command declareOperators(CLI::App &app) {
  CLI::App *command = app.add_subcommand(
      "operators", "List the supported ONNX ops and their opsets");
  command->footer("Example:\n  precast operators --delegate qnn --soc SM8650");
  CLI::Option *delegate =
      command
          ->add_option("--delegate",
                       "List this delegate's ops, types and ranks instead")
          ->check(CLI::IsMember({"qnn"}))
          ->option_text("qnn");
  auto socs = std::make_shared<std::string>();
  command->add_option("--soc", *socs, "Only what all these SoCs take")
      ->option_text("SOC,...")
      ->needs(delegate);
  return {command, [delegate, socs] {
            if (delegate->empty())
              printOperators(llvm::outs());
            else if (failed(qnn::printSupportTable(*socs, llvm::outs(),
                                                   llvm::errs())))
              return kRefused;
            return 0;
          }};
}

} // namespace mlir::precast
