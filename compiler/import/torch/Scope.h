#ifndef PRECAST_COMPILER_IMPORT_TORCH_SCOPE_H
#define PRECAST_COMPILER_IMPORT_TORCH_SCOPE_H

#include "compiler/import/torch/Strides.h"
#include "compiler/import/torch/Symbols.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast::torch {

/// What the names of an exported graph stand for. An int, a float or a bool is
/// a tensor of rank 0: an i64, an f64 or an i1.
///
/// A graph that has not been functionalized writes tensors in place, perhaps
/// through a view. So the scope tracks which names share memory, and finds what
/// a write means for each from the strides that the exporter recorded.
class Scope {
public:
  Scope(Json graph, Symbols &symbols);

  Symbols &getSymbols() const { return symbols; }
  /// What the exporter recorded of a tensor.
  Json getMetadata(StringRef name) const { return tensorValues[name]; }
  /// Of an int.
  Json getFormula(StringRef name) const { return intValues[name]; }
  /// Where extents vary, as it is when they are greatest.
  std::optional<Layout> getLayout(StringRef name) const;
  /// An input's is 0, whatever symbol the exporter gave it.
  graph::Extent getStorageOffset(StringRef name) const {
    return symbols.evaluate(getMetadata(name)["storage_offset"]).value_or(0);
  }
  /// The node that computes a tensor, if there is one.
  Json getProducer(StringRef name) const { return producers.lookup(name); }
  bool isUsed(StringRef name) const { return usedNames.contains(name); }
  void markUsed(StringRef name) { usedNames.insert(name); }

  /// A null value stands for a result that is not supported.
  void define(StringRef name, Value value, bool isWritable = true);
  void defineView(StringRef name, Value value, StringRef base);
  /// `name` is `target` after it has been overwritten with `value`.
  LogicalResult defineMutation(StringRef name, Value value, StringRef target,
                               graph::Builder &builder);

  /// Null after an error.
  Value lookup(StringRef name, graph::Builder &builder) const;
  /// An `Argument` that is a tensor or a number, or an item of a list of them.
  Value resolve(Json argument, graph::Builder &builder) const;

private:
  struct Tensor {
    Value value;
    size_t memory;
    /// How often its memory had been written when it got its value.
    size_t version;
    /// Whether it is the owner of its memory, under whatever name.
    bool isWhole;
  };
  struct Memory {
    StringRef owner;
    /// The present value of the owner.
    Value contents;
    bool isWritable;
    size_t version = 0;
  };

  /// The part of `memory` that `view` sees or, with an `update` for that part,
  /// the memory's new contents.
  Value accessView(const Memory &memory, StringRef view, Value update,
                   graph::Builder &builder) const;
  bool isVaryingReshape(const Memory &memory, StringRef view) const;

  Json tensorValues, intValues;
  Symbols &symbols;
  llvm::StringSet<> usedNames;
  llvm::StringMap<Json> producers;
  llvm::StringMap<Tensor> tensors;
  std::vector<Memory> memories;
};

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_SCOPE_H
