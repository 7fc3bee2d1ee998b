#include "compiler/compare/ErrorSums.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::precast {

void ErrorSums::add(ArrayRef<double> expected, ArrayRef<double> actual) {
  if (expected.size() != actual.size())
    noise = INFINITY;
  for (auto [wanted, found] : llvm::zip(expected, actual))
    add(wanted, found);
}

void ErrorSums::addExtreme(double expected, double actual) {
  bool isSame = (std::isnan(expected) && std::isnan(actual)) ||
                (expected >= kMask && actual >= kMask) ||
                (expected <= -kMask && actual <= -kMask);
  if (!isSame)
    noise = INFINITY;
}

double ErrorSums::getSqnr() const {
  return noise == 0 ? INFINITY : 10 * std::log10(signal / noise);
}

double ErrorSums::getCosine() const {
  if (noise == 0)
    return 1;
  if (signal == 0 || actualEnergy == 0 || std::isinf(noise))
    return 0;
  return std::clamp(product / std::sqrt(signal * actualEnergy), -1.0, 1.0);
}

} // namespace mlir::precast
