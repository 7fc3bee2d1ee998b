#include "compiler/export/AimetGraph.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast {

using namespace graph;

static aimet::TensorEncoding getEncoding(Type quantized) {
  Encoding given = Encoding::get(quantized);
  aimet::TensorEncoding encoding;
  encoding.storageType = getStorageType(quantized);
  llvm::append_range(encoding.scales, given.scales);
  llvm::append_range(encoding.zeroPoints, given.zeroPoints);
  encoding.shape.emplace();
  if (given.axis >= 0) {
    encoding.axis = given.axis;
    encoding.shape->push_back(given.scales.size());
  }
  return encoding;
}

/// Nothing unless it is a symmetric matrix with blocks along one axis.
static std::optional<aimet::TensorEncoding> getEncoding(DequantizeBlocksOp op) {
  ArrayRef<int64_t> block = op.getBlock();
  FailureOr<ConstantData> scales = evaluate(op.getScales());
  if (block.size() != 2 || !llvm::is_contained(block, 1) ||
      op.getZeroPoints() || failed(scales))
    return std::nullopt;
  aimet::TensorEncoding encoding;
  encoding.storageType = getElementType(op.getInput());
  // AIMET's scales are positive. Negated, -8 to 7 become -7 to 8, which a zero
  // point of -1 covers exactly.
  for (float scale : scales->getValues<float>()) {
    encoding.scales.push_back(std::abs(scale));
    encoding.zeroPoints.push_back(scale < 0 ? -1 : 0);
  }
  int64_t axis = block[0] == 1 ? 1 : 0;
  if (getShape(op.getScales())[axis] == 1) {
    encoding.axis = 1 - axis;
    encoding.shape = Shape{getElementCount(op.getScales())};
  } else {
    encoding.axis = axis;
    encoding.shape = Shape(getShape(op.getScales()));
    encoding.blockSize = block[axis];
  }
  return encoding;
}

StringRef AimetGraph::addOnDemand(Value value, const Layout &layout) {
  StringRef name = OnnxGraph::addOnDemand(value, layout);
  if (getConstantAttr(value))
    return name;
  auto blocks = value.getDefiningOp<DequantizeBlocksOp>();
  std::optional<aimet::TensorEncoding> encoding =
      blocks
          ? getEncoding(blocks)
          : getEncoding(getElementType(value.getDefiningOp()->getOperand(0)));
  if (!encoding || (encoding->blockSize && !isIdentityPermutation(layout))) {
    inexpressible = value;
    return name;
  }
  if (encoding->axis)
    encoding->axis = invertPermutationVector(layout)[*encoding->axis];
  encodings[name.str()] = std::move(*encoding);
  return name;
}

void AimetGraph::copyEncoding(StringRef from, StringRef to) {
  if (auto found = encodings.find(std::string_view(from));
      found != encodings.end() && !found->second.axis)
    encodings.try_emplace(to.str(), found->second);
}

StringRef AimetGraph::addTranspose(Value value, StringRef tensor,
                                   ArrayRef<int64_t> permutation) {
  StringRef name = OnnxGraph::addTranspose(value, tensor, permutation);
  copyEncoding(tensor, name);
  return name;
}

void AimetGraph::addAlias(Value value, StringRef name) {
  OnnxGraph::addAlias(value, name);
  copyEncoding(get(value), name);
}

void AimetGraph::define(Value value, StringRef tensor, const Layout &layout) {
  OnnxGraph::define(value, tensor, layout);
  if (!value.hasOneUse())
    shared.insert(tensor);
}

LogicalResult AimetGraph::addQuantized(Operation *op) {
  Value source = op->getOperand(0), result = op->getResult(0);
  if (isa<DequantizeOp>(op)) {
    defineAsView(result, source, getPlainLayout(source));
    return success();
  }
  if (!isa<QuantizeOp>(op))
    return emitError(op->getLoc())
           << "an op that came quantized cannot be exported as float";
  Layout layout = getLayout(source);
  StringRef tensor = get(source, layout);
  if (shared.contains(tensor) || encodings.count(std::string_view(tensor)))
    tensor = addNode("Identity", tensor);
  encodings[tensor.str()] = getEncoding(getElementType(result));
  define(result, tensor, layout);
  return success();
}

} // namespace mlir::precast
