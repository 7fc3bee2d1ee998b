#include "compiler/samples/Labels.h"

#include "compiler/samples/Inputs.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::precast::samples {

static bool servesEveryInput(ArrayRef<StoredArray> arrays,
                             const Method &method) {
  std::vector<size_t> missing = getNeededInputs(method);
  for (const StoredArray &array : arrays)
    if (Result<size_t> input = findInput(method, array.getName()); input.ok())
      llvm::erase(missing, *input);
  return missing.empty();
}

Result<std::vector<StoredArray>>
openWithoutLabels(const std::string &path, const Method &method,
                  std::optional<Location> loc) {
  Result<std::vector<StoredArray>> arrays = StoredArray::open(path);
  if (!arrays.ok() || !servesEveryInput(*arrays, method))
    return arrays;
  // Of too many unnamed arrays, any might be the label.
  auto isLabel = [&](const StoredArray &array) {
    StringRef name = array.getName();
    return !name.empty() && !name.starts_with("arr_") &&
           !findInput(method, name).ok();
  };
  if (auto first = llvm::find_if(*arrays, isLabel);
      loc && first != arrays->end())
    emitWarning(*loc) << path << ": ignoring "
                      << llvm::count_if(*arrays, isLabel)
                      << " array(s) that name no input, such as \""
                      << first->getName() << '"';
  llvm::erase_if(*arrays, isLabel);
  return arrays;
}

} // namespace mlir::precast::samples
