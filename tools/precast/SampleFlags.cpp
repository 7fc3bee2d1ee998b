#include "tools/precast/SampleFlags.h"

namespace mlir::precast {

CLI::Option *declareSampleFlags(CLI::App &command, const std::string &pathFlag,
                                SampleOptions &options) {
  return command
      .add_option(pathFlag, options.path,
                  "A folder of .npz, one sample each, keyed by input name")
      ->option_text("PATH");
}

} // namespace mlir::precast
