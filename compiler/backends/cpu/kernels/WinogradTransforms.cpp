#include "compiler/backends/cpu/kernels/WinogradTransforms.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

/// The polynomials are evaluated at 0, plus and minus these, and infinity.
/// Points that are nearly reciprocal round less than the usual 1 and 2.
static constexpr float kNear = 0.625f, kFar = 1.5f;
static constexpr float kNearSquared = kNear * kNear, kFarSquared = kFar * kFar;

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
  return arith::MulFOp::create(kernel, vector, splat(kernel, factor, vector));
}

Value WinogradTransforms::addScaled(Value sum, Value vector,
                                    float factor) const {
  return vector::FMAOp::create(kernel, vector, splat(kernel, factor, vector),
                               sum);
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
    for (float point : {kNear, kFar}) {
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
