#ifndef PRECAST_COMPILER_QUANTIZE_WIDTHS_H
#define PRECAST_COMPILER_QUANTIZE_WIDTHS_H

#include "compiler/backends/Backend.h"
#include "compiler/quantize/Layer.h"
#include "compiler/quantize/Recipe.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

/// How wide each op's activations and weights should be, as far as the shape of
/// the graph, the recipe's precisions and the backends decide it.
class Widths {
public:
  Widths(func::FuncOp method, const Recipe &recipe, const NodeNames &names,
         ArrayRef<NamedBackend> backends);

  /// Those of the backend that has the op.
  EncodingRules getRules(Operation *op) const;

  /// Whether the op, where it is placed, can take quantized operands.
  bool hasIntegerForm(Operation *op) const {
    return !op->hasTrait<graph::PlainOnly>() ||
           (op->hasTrait<graph::Expandable>() &&
            getRules(op).quantizesExpandable);
  }

  /// For encodings that are fixed ahead of time; otherwise `kFloatBits`.
  unsigned getActivationBits(Operation *op) const {
    return bits.lookup_or(op, kFloatBits);
  }
  /// Whether a layer quantizes each row of its float input as it runs.
  bool scalesTokens(Operation *op) const { return tokenLayers.contains(op); }
  /// For a layer or a table lookup.
  WeightFormat getWeightFormat(Operation *op) const;

  /// Whether headroom in a layer's weights would save time worth its noise.
  bool gainsByHeadroom(Layer layer) const;

private:
  void classify(Operation *op);
  void spread(Operation *source, unsigned width);

  const Recipe &recipe;
  const NodeNames &names;
  ArrayRef<NamedBackend> backends;
  DenseMap<Operation *, unsigned> bits;
  DenseSet<Operation *> tokenLayers;
  /// Ops whose results come from a norm, an attention or a table. A few tokens
  /// and channels of those dwarf the rest, so no fixed scale suits them.
  DenseSet<Operation *> stream;
  /// Ops that take the width of their widest neighbour.
  DenseSet<Operation *> followers;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_WIDTHS_H
