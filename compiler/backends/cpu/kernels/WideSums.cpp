#include "compiler/backends/cpu/kernels/WideSums.h"

namespace mlir::precast::cpu {

static constexpr int64_t kUnitBits = llvm::ConstantLog2<WideSums::kUnit>();

/// Converts between ones and units.
template <typename Shift>
static Value shift(KernelBuilder &kernel, Value integers) {
  return Shift::create(kernel, integers,
                       kernel.getIntegers(kUnitBits, integers.getType()));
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
