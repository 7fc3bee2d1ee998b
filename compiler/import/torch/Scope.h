#ifndef PRECAST_COMPILER_IMPORT_TORCH_SCOPE_H
#define PRECAST_COMPILER_IMPORT_TORCH_SCOPE_H

#include "compiler/import/torch/Schema.h"

namespace mlir::precast::torch {

/// What the names of an exported graph stand for.
///
/// A graph that has not been functionalized writes tensors in place. That is
/// harmless unless a view of the same memory is read afterwards, so the scope
/// tracks which names share memory, and refuses such a read.
class Scope {
public:
  /// A null value stands for a result that is not supported.
  void define(StringRef name, Value value, bool isWritable = true);
  void defineView(StringRef name, Value value, StringRef base);
  /// `name` is `target` after it has been overwritten with `value`.
  LogicalResult defineMutation(StringRef name, Value value, StringRef target,
                               Location loc);

  /// Null after an error.
  Value lookup(StringRef name, Location user) const;

  /// The symbolic integers and bools, which are all known when compiling.
  llvm::StringMap<int64_t> integers;

private:
  struct Tensor {
    Value value;
    size_t memory;
    /// How often its memory had been written when it got its value.
    size_t version;
  };
  struct Memory {
    bool isWritable;
    size_t version = 0;
  };

  llvm::StringMap<Tensor> tensors;
  std::vector<Memory> memories;
};

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_SCOPE_H
