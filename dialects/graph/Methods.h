// How the functions of a module make up the methods of a program.

#ifndef PRECAST_DIALECTS_GRAPH_METHODS_H
#define PRECAST_DIALECTS_GRAPH_METHODS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast::graph {

/// `{method = "forward", dims = {length = 64}}`, on a function that is one of
/// several for a method. The shapes of the inputs decide which of them runs. A
/// range of extents is `array<i64: LO, HI>`.
constexpr StringLiteral kVariantAttrName = "graph.variant";

/// An entry point of the program.
struct MethodVariants {
  /// The variant for the greatest extents, which stands for them all.
  func::FuncOp getLead() const { return functions.back(); }

  StringAttr name;
  SmallVector<func::FuncOp, 1> functions;
};

/// In the order of the module. A function that is no variant is a method.
SmallVector<MethodVariants> getMethods(ModuleOp module);

/// Its `graph.name`, or else one such as "input0".
std::string getInputName(func::FuncOp function, unsigned index);
std::string getOutputName(func::FuncOp function, unsigned index);

void setVariant(func::FuncOp function, StringRef method, DictionaryAttr dims);
bool isVariantAttr(Attribute attribute);

/// The symbols that a variant fixes, and their extents. It may be empty.
DictionaryAttr getVariantDims(func::FuncOp function);

/// The least and the greatest extent of one of those.
std::pair<int64_t, int64_t> getDimRange(Attribute dim);

/// As in "batch=1, length=2..64".
std::string formatDims(DictionaryAttr dims);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_METHODS_H
