#ifndef PRECAST_COMPILER_COMPARE_ERRORSUMS_H
#define PRECAST_COMPILER_COMPARE_ERRORSUMS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

#include <cmath>

namespace mlir::precast {

/// How far actual numbers lie from expected ones, over any number of pairs.
///
/// A pair of equal infinities, of masks or of NaNs is left out. Any other pair
/// with one of those makes the error infinite.
class ErrorSums {
public:
  void add(double expected, double actual) {
    // False for NaN too.
    bool isOrdinary = std::abs(expected) < kMask && std::abs(actual) < kMask;
    if (!isOrdinary)
      return addExtreme(expected, actual);
    signal += expected * expected;
    noise += (expected - actual) * (expected - actual);
    product += expected * actual;
    actualEnergy += actual * actual;
  }
  /// Lists of different lengths are infinitely far apart.
  void add(ArrayRef<double> expected, ArrayRef<double> actual);

  /// In dB: infinity with no noise, and else minus infinity with no signal.
  double getSqnr() const;
  /// 1 with no noise, and else 0 if either side is all zeros.
  double getCosine() const;
  bool hasSignal() const { return signal > 0; }

private:
  /// Models write the lowest float for minus infinity, and it would drown all
  /// the rest.
  static constexpr double kMask = 1e30;

  void addExtreme(double expected, double actual);

  double signal = 0, noise = 0, product = 0, actualEnergy = 0;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_ERRORSUMS_H
