#include "tools/precast/ModelFlags.h"

#include "llvm/ADT/StringRef.h"

namespace mlir::precast {

static void addDim(const std::string &argument,
                   std::map<std::string, int64_t> &dims) {
  auto [name, text] = llvm::StringRef(argument).rsplit('=');
  int64_t extent = 0;
  if (name.empty() || text.getAsInteger(10, extent) || extent < 1)
    throw CLI::ValidationError("--dim", "expected NAME=N with one positive N, "
                                        "found " +
                                            argument);
  if (dims.try_emplace(name.str(), extent).first->second != extent)
    throw CLI::ValidationError("--dim", name.str() + " is given twice");
}

void declareModelFlags(CLI::App &command, std::string &model,
                       std::map<std::string, int64_t> &dims,
                       std::vector<std::string> &outputTensors) {
  command.add_option("MODEL", model, "An .onnx or .pt2 file, or .mlir text")
      ->required();
  command.add_option("--dim", "Fix a symbolic dimension; may be repeated")
      ->option_text("NAME=N")
      ->take_all()
      ->each([&](const std::string &argument) { addDim(argument, dims); });
  command
      .add_option("--output", outputTensors,
                  "Cut the model at this tensor; may be repeated")
      ->option_text("TENSOR")
      ->allow_extra_args(false);
}

} // namespace mlir::precast
