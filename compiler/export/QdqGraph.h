#ifndef PRECAST_COMPILER_EXPORT_QDQGRAPH_H
#define PRECAST_COMPILER_EXPORT_QDQGRAPH_H

#include "compiler/export/OnnxGraph.h"

namespace mlir::precast {

/// A graph in which each quantized op is a float node, with a DequantizeLinear
/// of its own on each input and a QuantizeLinear behind it. That is the group
/// from which ONNX Runtime's providers make one integer op.
class QdqGraph : public OnnxGraph {
public:
  bool tryOpset(int64_t version) override;
  /// Only for conversions, and ops that leave stored values where they are.
  LogicalResult addQuantized(Operation *op) override;

private:
  bool isMadeOnDemand(Value value) const override;
  StringRef addOnDemand(Value value, const Layout &layout) override;
  StringRef addTranspose(Value value, StringRef tensor,
                         ArrayRef<int64_t> permutation) override;
  void addAlias(Value value, StringRef name) override;
  /// `tensor` holds `stored`, or its real values, under `layout`.
  StringRef addConversion(StringRef type, StringRef tensor, Value stored,
                          const Layout &layout);
  StringRef addDequantize(Value stored, const Layout &layout);
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXPORT_QDQGRAPH_H
