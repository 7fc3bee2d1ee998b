#include "compiler/backends/cpu/kernels/WinogradTransforms.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

/// The polynomials are evaluated at 0, plus and minus these, and infinity.
/// Points that are nearly reciprocal round less than the usual 1 and 2.
static constexpr float kNear = 0.625f, kFar = 1.5f;
static constexpr float kNearSquared = kNear * kNear, kFarSquared = kFar * kFar;

/// Integers take the points 1 and 2. Along one axis, their results are this
/// many times too large.
static uint32_t getIntegerGain(int64_t outputs) {
  return outputs == 2 ? 2 : 24;
}

int64_t WinogradTransforms::getGreatestInteger(int64_t outputs) {
  return INT32_MAX >> 2 * llvm::countr_zero(getIntegerGain(outputs));
}

static bool isFloat(Value vector) {
  return getElementTypeOrSelf(vector).isF32();
}

static Value splat(KernelBuilder &kernel, float number, Value like) {
  return Floats::splat(
             number, cast<VectorType>(like.getType()).getNumElements(), kernel)
      .get();
}

Value WinogradTransforms::add(Value lhs, Value rhs) const {
  return isFloat(lhs) ? Value(arith::AddFOp::create(kernel, lhs, rhs))
                      : arith::AddIOp::create(kernel, lhs, rhs);
}

Value WinogradTransforms::subtract(Value lhs, Value rhs) const {
  return isFloat(lhs) ? Value(arith::SubFOp::create(kernel, lhs, rhs))
                      : arith::SubIOp::create(kernel, lhs, rhs);
}

Value WinogradTransforms::scale(Value vector, float factor) const {
  if (!isFloat(vector))
    return kernel.createOrFold<arith::MulIOp>(
        vector, kernel.getIntegers(int64_t(factor), vector.getType()));
  return arith::MulFOp::create(kernel, vector, splat(kernel, factor, vector));
}

Value WinogradTransforms::addScaled(Value sum, Value vector,
                                    float factor) const {
  if (!isFloat(sum))
    return factor < 0 ? subtract(sum, scale(vector, -factor))
                      : add(sum, scale(vector, factor));
  return vector::FMAOp::create(kernel, vector, splat(kernel, factor, vector),
                               sum);
}

/// No result exceeds 10 times the greatest pixel, so two axes of bytes fit 16
/// bits.
WinogradTransforms::Vectors
WinogradTransforms::inputOfIntegers(ArrayRef<Value> pixels) const {
  Value nearEven = subtract(scale(pixels[2], 4), pixels[4]),
        nearOdd = subtract(scale(pixels[1], 4), pixels[3]);
  Value farEven = subtract(pixels[4], pixels[2]),
        farOdd = subtract(pixels[3], pixels[1]);
  return {addScaled(farEven, subtract(pixels[0], pixels[2]), 4),
          add(nearEven, nearOdd),
          subtract(nearEven, nearOdd),
          addScaled(farEven, farOdd, 2),
          addScaled(farEven, farOdd, -2),
          addScaled(subtract(pixels[5], pixels[3]), farOdd, -4)};
}

/// The divisors of the points, 4, 6, 6, 24, 24 and 1, wait until here.
WinogradTransforms::Vectors
WinogradTransforms::outputOfIntegers(ArrayRef<Value> products) const {
  Value nearEven = scale(add(products[1], products[2]), 4),
        nearOdd = scale(subtract(products[1], products[2]), 4);
  Value farEven = add(products[3], products[4]),
        farOdd = subtract(products[3], products[4]);
  return {addScaled(add(nearEven, farEven), products[0], 6),
          addScaled(nearOdd, farOdd, 2), addScaled(nearEven, farEven, 4),
          addScaled(addScaled(nearOdd, farOdd, 8), products[5], 24)};
}

Value WinogradTransforms::removeGain(Value sum) const {
  APInt gain(32, getIntegerGain(outputs) * getIntegerGain(outputs));
  // An odd factor has an inverse modulo 2^32. Each factor of two costs a bit.
  unsigned twos = gain.countr_zero();
  int64_t inverse = gain.lshr(twos).multiplicativeInverse().getSExtValue();
  sum = kernel.createOrFold<arith::MulIOp>(
      sum, kernel.getIntegers(inverse, sum.getType()));
  return arith::ShRSIOp::create(kernel, sum,
                                kernel.getIntegers(twos, sum.getType()));
}

WinogradTransforms::Vectors
WinogradTransforms::input(ArrayRef<Value> pixels) const {
  if (outputs == 2) {
    Value first = subtract(pixels[0], pixels[2]),
          last = subtract(pixels[3], pixels[1]);
    Value sum = add(pixels[2], pixels[1]),
          difference = subtract(pixels[2], pixels[1]);
    if (isFloat(first))
      return {first, scale(sum, 0.5f), scale(difference, 0.5f), last};
    return {add(first, first), sum, difference, add(last, last)};
  }

  if (!isFloat(pixels[0]))
    return inputOfIntegers(pixels);
  constexpr float kProduct = kNearSquared * kFarSquared,
                  kSum = kNearSquared + kFarSquared;
  Vectors result = {addScaled(addScaled(pixels[0], pixels[2], -kSum / kProduct),
                              pixels[4], 1 / kProduct)};
  for (auto [point, other] :
       {std::pair(kNear, kFarSquared), std::pair(kFar, kNearSquared)}) {
    float norm = 1 / (2 * point * point * (point * point - other));
    Value even = scale(addScaled(pixels[4], pixels[2], -other), norm);
    Value odd = addScaled(pixels[3], pixels[1], -other);
    result.append({addScaled(even, odd, point * norm),
                   addScaled(even, odd, -point * norm)});
  }
  result.push_back(
      addScaled(addScaled(pixels[5], pixels[3], -kSum), pixels[1], kProduct));
  return result;
}

WinogradTransforms::Vectors
WinogradTransforms::weights(ArrayRef<Value> taps) const {
  Vectors result = {taps[0]};
  if (outputs == 2) {
    Value even = add(taps[0], taps[2]);
    result.append({add(even, taps[1]), subtract(even, taps[1])});
  } else {
    for (float point :
         isFloat(taps[0]) ? std::array{kNear, kFar} : std::array{1.0f, 2.0f}) {
      Value even = addScaled(taps[0], taps[2], point * point);
      result.append(
          {addScaled(even, taps[1], point), addScaled(even, taps[1], -point)});
    }
  }
  result.push_back(taps[2]);
  return result;
}

WinogradTransforms::Vectors
WinogradTransforms::output(ArrayRef<Value> products) const {
  if (outputs == 4 && !isFloat(products[0]))
    return outputOfIntegers(products);
  Value nearEven = add(products[1], products[2]),
        nearOdd = subtract(products[1], products[2]);
  if (outputs == 2)
    return {add(products[0], nearEven), add(nearOdd, products[3])};
  Value farEven = add(products[3], products[4]),
        farOdd = subtract(products[3], products[4]);
  return {add(add(products[0], nearEven), farEven),
          addScaled(scale(nearOdd, kNear), farOdd, kFar),
          addScaled(scale(nearEven, kNearSquared), farEven, kFarSquared),
          addScaled(addScaled(products[5], nearOdd, kNear * kNearSquared),
                    farOdd, kFar * kFarSquared)};
}

} // namespace mlir::precast::cpu
