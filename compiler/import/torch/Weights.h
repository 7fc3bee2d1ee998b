#ifndef PRECAST_COMPILER_IMPORT_TORCH_WEIGHTS_H
#define PRECAST_COMPILER_IMPORT_TORCH_WEIGHTS_H

#include "compiler/import/torch/Archive.h"
#include "compiler/import/torch/Symbols.h"

namespace mlir::precast::torch {

/// The parameters, buffers and constants of an archive, used where they lie.
class Weights {
public:
  static FailureOr<Weights> open(const Archive &archive,
                                 ErrorEmitter emitError);

  /// Null after an error.
  Value load(StringRef name, const Symbols &symbols, OpBuilder &opBuilder);

private:
  /// A folder of raw storages, and the table of the tensors that lie in them.
  struct Store {
    StringRef folder;
    llvm::json::Value table;
  };

  explicit Weights(const Archive &archive) : archive(&archive) {}

  const Archive *archive;
  std::vector<Store> stores;
  /// Tied weights have one storage.
  DenseMap<std::pair<const char *, Type>, TypedAttr> storages;
};

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_WEIGHTS_H
