#include "compiler/import/torch/Scope.h"

namespace mlir::precast::torch {

void Scope::define(StringRef name, Value value, bool isWritable) {
  tensors[name] = {value, memories.size(), 0};
  memories.push_back({isWritable});
}

void Scope::defineView(StringRef name, Value value, StringRef base) {
  auto found = tensors.find(base);
  if (found == tensors.end())
    return define(name, value);
  Tensor view = {value, found->second.memory, found->second.version};
  tensors[name] = view;
}

LogicalResult Scope::defineMutation(StringRef name, Value value,
                                    StringRef target, Location loc) {
  auto found = tensors.find(target);
  if (found == tensors.end() || !memories[found->second.memory].isWritable)
    return emitError(loc) << "it changes an input, weight or buffer in place, "
                             "which is not supported";
  found->second.value = value;
  found->second.version = ++memories[found->second.memory].version;
  defineView(name, value, target);
  return success();
}

Value Scope::lookup(StringRef name, Location user) const {
  auto found = tensors.find(name);
  if (found == tensors.end() || !found->second.value) {
    emitError(user) << "the tensor \"" << name
                    << "\" is undefined, or is a result that is not supported";
    return nullptr;
  }
  const Tensor &tensor = found->second;
  if (tensor.version != memories[tensor.memory].version) {
    emitError(user) << "the tensor \"" << name
                    << "\" was changed in place through a view; "
                    << "call run_decompositions() before saving the program";
    return nullptr;
  }
  return tensor.value;
}

} // namespace mlir::precast::torch
