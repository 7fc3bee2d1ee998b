#include "compiler/backends/cpu/kernels/Centering.h"

#include "compiler/backends/cpu/kernels/ShortFloats.h"
#include "runtime/kernels/Arithmetic.h"

namespace mlir::precast::cpu {

using namespace graph;
namespace kernels = ::precast::kernels;

Value getZeroPoint(KernelBuilder &kernel, Value tensor, int64_t width,
                   unsigned bits) {
  Value zeroPoint =
      kernel
          .getParameter(tensor, "zero point",
                        Encoding::get(tensor).getZeroPoint(), width)
          .toIntegers();
  return kernel.createOrFold<arith::TruncIOp>(
      VectorType::get(width, kernel.getIntegerType(bits)), zeroPoint);
}

Value centerIntegers(KernelBuilder &kernel, Value tensor, Value stored) {
  int64_t width = cast<VectorType>(stored.getType()).getNumElements();
  Value wide = kernel.extend(stored, getElementType(tensor), 32);
  return arith::SubIOp::create(kernel, wide,
                               getZeroPoint(kernel, tensor, width, 32));
}

Floats toTruth(Value mask, Floats like) {
  return Floats::splat(1, like.getWidth(), like.getBuilder()).where(mask, 0.0f);
}

Floats center(KernelBuilder &kernel, Value tensor, Value stored) {
  if (getElementType(tensor).isInteger(1)) {
    Floats bytes = kernel.toFloats(
        kernel.extend(stored, kernel.getIntegerType(8, false), 32));
    return toTruth(bytes > 0.0f, bytes);
  }
  if (getElementType(tensor).isF32())
    return {stored, kernel};
  if (isShortFloat(getElementType(tensor)))
    return widenShort(kernel, stored, getElementType(tensor));
  Floats values = kernel.toFloats(stored, getElementType(tensor));
  if (!isQuantized(tensor) || Encoding::get(tensor).getZeroPoint() == 0)
    return values;
  return values - kernel.getParameter(tensor, "zero point",
                                      Encoding::get(tensor).getZeroPoint(),
                                      values.getWidth());
}

Floats loadCentered(KernelBuilder &kernel, Value tensor, const Index &offset,
                    int64_t width) {
  return center(kernel, tensor,
                kernel.load(kernel.getInput(tensor), offset, width));
}

Floats getRescale(KernelBuilder &kernel, Operation *op, unsigned operand,
                  int64_t width) {
  Value result = op->getResult(0);
  return kernel.getParameter(
      result, operand == 0 ? "rescale" : "second rescale",
      kernels::getRescale(Encoding::get(op->getOperand(operand)).getScale(),
                          Encoding::get(result).getScale()),
      width);
}

} // namespace mlir::precast::cpu
