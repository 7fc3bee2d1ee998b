#include "compiler/backends/cpu/kernels/Narrowing.h"

#include "compiler/backends/cpu/kernels/Centering.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

static bool isSigned(Value tensor) {
  return !graph::getStorageType(graph::getElementType(tensor))
              .isUnsignedInteger();
}

static bool hasZeroPoint(Value tensor) {
  return graph::isQuantized(tensor) &&
         graph::Encoding::get(tensor).getZeroPoint() != 0;
}

/// To i32, in the spelling of which LLVM makes one instruction.
static Value round(KernelBuilder &kernel, Floats values) {
  const llvm::Triple &triple = kernel.getTarget().triple;
  if (triple.isX86())
    return LLVM::LrintOp::create(
        kernel, VectorType::get(values.getWidth(), kernel.getI32Type()),
        values.get());
  return (triple.isAArch64() ? values.apply<math::RoundEvenOp>()
                             : values.round())
      .toIntegers();
}

bool saturatesBelow(const Target &target, Value tensor, int64_t width) {
  graph::Encoding encoding = graph::Encoding::get(tensor);
  return target.has("avx2") && target.getLanes() == 8 && width == 32 &&
         graph::getElementBytes(graph::getElementType(tensor)) == 1 &&
         encoding.lowest == (isSigned(tensor) ? INT8_MIN : 0);
}

/// AVX2 packs each half of a register apart. LLVM would restore the order after
/// each of the three packs, where once will do.
static Value packFourVectors(KernelBuilder &kernel, Floats values,
                             Value tensor) {
  auto words = VectorType::get(8, kernel.getI32Type());
  auto shorts = VectorType::get(16, kernel.getI16Type());
  auto bytes = VectorType::get(32, kernel.getI8Type());
  // It gives the least integer for NaN and for overflow.
  auto convert = [&](int64_t first) {
    return kernel.call("llvm.x86.avx.cvt.ps2dq.256", words,
                       kernel.slice(values.get(), first, 8));
  };
  auto packTwo = [&](int64_t first) {
    Value packed = kernel.call("llvm.x86.avx2.packssdw", shorts,
                               {convert(first), convert(first + 8)});
    return hasZeroPoint(tensor)
               ? kernel.call("llvm.sadd.sat", shorts,
                             {packed, getZeroPoint(kernel, tensor, 16, 16)})
               : packed;
  };
  Value packed = vector::BitCastOp::create(
      kernel, words,
      kernel.call(isSigned(tensor) ? "llvm.x86.avx2.packsswb"
                                   : "llvm.x86.avx2.packuswb",
                  bytes, {packTwo(0), packTwo(16)}));
  packed = vector::ShuffleOp::create(kernel, packed, packed,
                                     ArrayRef<int64_t>{0, 4, 1, 5, 2, 6, 3, 7});
  return vector::BitCastOp::create(kernel, bytes, packed);
}

Value roundToStored(KernelBuilder &kernel, Floats values, Value tensor) {
  int64_t width = values.getWidth();
  if (graph::isQuantized(tensor) &&
      saturatesBelow(kernel.getTarget(), tensor, width))
    return packFourVectors(kernel, values, tensor);
  // Told that the values fit, LLVM packs them with no masks.
  auto narrow = [&](Value integers, unsigned bits, bool keepsSign) {
    return kernel.createOrFold<arith::TruncIOp>(
        VectorType::get(width, kernel.getIntegerType(bits)), integers,
        keepsSign ? arith::IntegerOverflowFlags::nsw
                  : arith::IntegerOverflowFlags::nuw);
  };
  unsigned bits = 8 * graph::getElementBytes(graph::getElementType(tensor));
  Value integers = round(kernel, values);
  if (hasZeroPoint(tensor)) {
    integers = narrow(integers, 2 * bits, /*keepsSign=*/true);
    integers = arith::AddIOp::create(
        kernel, integers, getZeroPoint(kernel, tensor, width, 2 * bits));
  }
  return narrow(integers, bits, isSigned(tensor));
}

} // namespace mlir::precast::cpu
