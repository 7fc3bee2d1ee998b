#include "compiler/backends/cpu/kernels/WideSums.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

using namespace graph;

static constexpr int64_t kUnitBits = llvm::ConstantLog2<WideSums::kUnit>();

int64_t getGreatestCentered(Value tensor) {
  Encoding encoding = Encoding::get(tensor);
  return encoding.highest - encoding.lowest;
}

static int64_t findGreatestBias(Operation *op) {
  if (op->getNumOperands() <= 2)
    return 0;
  FailureOr<ConstantData> bias = evaluate(op->getOperand(2));
  if (failed(bias))
    return -int64_t(INT32_MIN);
  int64_t greatest = 0;
  for (int64_t value : bias->getValues<int32_t>())
    greatest = std::max(greatest, std::abs(value));
  return greatest;
}

SumBounds SumBounds::get(Operation *op) {
  Value weights = op->getOperand(1);
  Encoding encoding = Encoding::get(weights);
  ArrayRef<int64_t> shape = getShape(weights).drop_back();
  return {getGreatestCentered(op->getOperand(0)),
          encoding.isSymmetric() ? std::max(-encoding.lowest, encoding.highest)
                                 : getGreatestCentered(weights),
          findGreatestBias(op),
          isa<ConvOp>(op) ? llvm::product_of(shape) : shape.back(),
          !isQuantized(op->getResult(0))};
}

/// Converts between ones and units.
template <typename Shift>
static Value shift(KernelBuilder &kernel, Value integers) {
  auto type = cast<VectorType>(integers.getType());
  Value bits = arith::ConstantOp::create(
      kernel, DenseElementsAttr::get(
                  type, APInt(type.getElementTypeBitWidth(), kUnitBits)));
  return Shift::create(kernel, integers, bits);
}

WideSums WideSums::from(KernelBuilder &kernel, Value integers) {
  auto narrow = [&](Value value) -> Value {
    Type type = cast<VectorType>(value.getType()).clone(kernel.getI32Type());
    return type == value.getType()
               ? value
               : arith::TruncIOp::create(kernel, type, value);
  };
  return {narrow(integers), narrow(shift<arith::ShRSIOp>(kernel, integers))};
}

WideSums WideSums::plus(KernelBuilder &kernel, WideSums term) const {
  return {arith::AddIOp::create(kernel, wrapped, term.wrapped),
          arith::AddIOp::create(kernel, coarse, term.coarse)};
}

Floats WideSums::toFloats(KernelBuilder &kernel) const {
  auto getRest = [&](Value units) -> Value {
    return arith::SubIOp::create(kernel, wrapped,
                                 shift<arith::ShLIOp>(kernel, units));
  };
  Value units = arith::AddIOp::create(
      kernel, coarse, shift<arith::ShRSIOp>(kernel, getRest(coarse)));
  // Both parts are exact, so only their sum rounds.
  Floats high = kernel.toFloats(units) * static_cast<float>(kUnit);
  return high + kernel.toFloats(getRest(units));
}

} // namespace mlir::precast::cpu
