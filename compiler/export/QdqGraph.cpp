#include "compiler/export/QdqGraph.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast {

using namespace graph;

bool QdqGraph::tryOpset(int64_t version) {
  opset = std::max(opset, version);
  return true;
}

StringRef QdqGraph::addConversion(StringRef type, StringRef tensor,
                                  Value stored, const Layout &layout) {
  Encoding encoding = Encoding::get(stored);
  Shape shape;
  SmallVector<Setting, 1> settings;
  if (encoding.axis >= 0) {
    shape.push_back(encoding.scales.size());
    settings.emplace_back("axis",
                          invertPermutationVector(layout)[encoding.axis]);
  }
  StringRef scales = addInitializer([&](graph::Builder &builder) {
    return builder.constant(encoding.scales, shape);
  });
  StringRef zeroPoints = addInitializer([&](graph::Builder &builder) {
    Value values = builder.indices(
        llvm::to_vector_of<int64_t>(encoding.zeroPoints), shape);
    auto storage = cast<IntegerType>(getStorageType(getElementType(stored)));
    if (isPacked(storage))
      values = builder.convert<CastOp>(
          values,
          IntegerType::get(storage.getContext(), 8, storage.getSignedness()));
    return builder.convert<CastOp>(values, storage);
  });
  return addNode(type, {tensor, scales, zeroPoints}, settings);
}

StringRef QdqGraph::addDequantize(Value stored, const Layout &layout) {
  return addConversion("DequantizeLinear", get(stored, layout), stored, layout);
}

/// A transpose then falls on the stored values, outside the user's group.
bool QdqGraph::isMadeOnDemand(Value value) const {
  return isStatic(value) || value.getDefiningOp<DequantizeOp>();
}

StringRef QdqGraph::addOnDemand(Value value, const Layout &layout) {
  if (auto dequantize = value.getDefiningOp<DequantizeOp>())
    return addDequantize(dequantize.getInput(), layout);
  if (!isQuantized(value))
    return OnnxGraph::addOnDemand(value, layout);
  return addInitializer([&](graph::Builder &builder) {
    return builder.transpose(
        builder.convert<CastOp>(value, getStorageType(getElementType(value))),
        layout);
  });
}

StringRef QdqGraph::addTranspose(Value value, StringRef tensor,
                                 ArrayRef<int64_t> permutation) {
  if (!isQuantized(value) || Encoding::get(value).axis >= 0)
    return OnnxGraph::addTranspose(value, tensor, permutation);
  StringRef real = addConversion("DequantizeLinear", tensor, value, {});
  return addConversion("QuantizeLinear",
                       OnnxGraph::addTranspose(value, real, permutation), value,
                       {});
}

/// An Identity would be one more node for a provider to take.
void QdqGraph::addAlias(Value value, StringRef name) {
  // ONNX Runtime strips the conversions off a Transpose whose stored result is
  // both an output and read, so an output gets one of its own.
  Layout layout = getLayout(value);
  StringRef tensor = isQuantized(value) && !isIdentityPermutation(layout)
                         ? addTranspose(value, get(value, layout),
                                        invertPermutationVector(layout))
                         : get(value);
  if (!rename(tensor, name))
    OnnxGraph::addAlias(value, name);
}

LogicalResult QdqGraph::addQuantized(Operation *op) {
  Value source = op->getOperand(0), result = op->getResult(0);
  Layout layout = getLayout(source);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    defineAsView(result, source, transpose.getPermutation());
  else if (isa<CastOp>(op) && isView(op))
    defineAsView(result, source, getPlainLayout(source));
  else if (isa<QuantizeOp>(op))
    define(result,
           addConversion("QuantizeLinear",
                         isQuantized(source) ? addDequantize(source, layout)
                                             : get(source, layout),
                         result, layout),
           layout);
  else if (!isa<DequantizeOp>(op))
    return emitError(op->getLoc())
           << "this quantized " << op->getName().stripDialect()
           << " cannot be exported to ONNX";
  return success();
}

} // namespace mlir::precast
