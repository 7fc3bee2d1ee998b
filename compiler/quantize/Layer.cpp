#include "compiler/quantize/Layer.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/Window.h"
#include "runtime/core/Sizes.h"
#include "llvm/Support/xxhash.h"

namespace mlir::precast {

using namespace graph;

/// Below these, the scales or the code to apply them outweigh what is saved.
static constexpr int64_t kMinTableWidth = 16, kMinTableElements = 2048;

bool hasWeights(Operation *op) {
  return isa<ConvOp, MatMulOp>(op) &&
         llvm::all_of(op->getOperands().drop_front(), getConstantAttr);
}

bool isTableLookup(Operation *op) {
  auto gather = dyn_cast<GatherOp>(op);
  if (!gather || gather.getAxis() != 0 || getElementCount(gather) == 0)
    return false;
  Value table = gather.getInput();
  return getConstantAttr(table) && getElementType(table).isF32() &&
         getShape(table).size() == 2 &&
         getShape(table).back() >= kMinTableWidth &&
         getElementCount(table) >= kMinTableElements;
}

FailureOr<uint64_t> hashConstant(Value constant) {
  FailureOr<ConstantData> data = evaluate(constant);
  if (failed(data))
    return failure();
  return llvm::xxh3_64bits(data->getValues<uint8_t>());
}

std::optional<Layer> Layer::get(Operation *op) {
  auto isFull = [](Value value) {
    return getElementType(value).isF32() && getElementCount(value) != 0;
  };
  if (op && hasWeights(op) && llvm::all_of(op->getOperands(), isFull) &&
      isFull(op->getResult(0)))
    return Layer(op);
  return std::nullopt;
}

int64_t Layer::getGroups() const {
  auto conv = dyn_cast<ConvOp>(op);
  return conv ? conv.getGroups() : 1;
}

Shape Layer::getResultShape(const runtime::Tensor &input) const {
  Shape shape(ArrayRef(input.extents, input.rank));
  if (auto conv = dyn_cast<ConvOp>(op))
    shape = getBounds(Window::ofConv(conv)
                          .inferShape(shape, std::nullopt)
                          .value_or(Extents{0, 0}));
  shape.back() = getColumns();
  return shape;
}

void Layer::appendPatch(const runtime::Tensor &tensor,
                        ArrayRef<int64_t> resultShape, int64_t patch,
                        std::vector<float> &patches) const {
  ArrayRef input(static_cast<const float *>(tensor.data),
                 runtime::getElementCount(tensor));
  int64_t channels = getInputChannels();
  auto conv = dyn_cast<ConvOp>(op);
  if (!conv) {
    llvm::append_range(patches, input.slice(patch * channels, channels));
    return;
  }
  Window window = Window::ofConv(conv);
  ArrayRef<int64_t> inputs = ArrayRef(tensor.extents).drop_front();
  ArrayRef<int64_t> outputs = resultShape.drop_front();
  for (int64_t tap : llvm::seq(getTaps())) {
    int64_t position = patch, pixel = 0, stride = 1;
    bool isInside = true;
    for (size_t axis = window.size.size(); axis-- > 0;) {
      int64_t place = position % outputs[axis] * window.strides[axis] +
                      tap % window.size[axis] * window.dilations[axis] -
                      window.padsBefore[axis];
      isInside &= place >= 0 && place < inputs[axis];
      pixel += place * stride;
      stride *= inputs[axis];
      position /= outputs[axis];
      tap /= window.size[axis];
    }
    // What is left of the position is the image of the batch.
    if (isInside)
      llvm::append_range(
          patches,
          input.slice((position * stride + pixel) * channels, channels));
    else
      patches.resize(patches.size() + channels);
  }
}

} // namespace mlir::precast
