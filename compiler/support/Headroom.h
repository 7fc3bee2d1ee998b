#ifndef PRECAST_COMPILER_SUPPORT_HEADROOM_H
#define PRECAST_COMPILER_SUPPORT_HEADROOM_H

#include "llvm/ADT/ArrayRef.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::precast {

/// How many neighbouring weights of one output channel of a conv or matmul meet
/// activations that are neighbours too.
int64_t getRunLength(Operation *op);

/// x86 without VNNI multiplies bytes fastest through sums of 16 bits. A step
/// takes four neighbouring weights of an output channel, and gives one such sum
/// for the first two and one for the others. Those of the next step can be
/// added to them.
///
/// Weights have headroom if none of these sums can overflow, whatever the
/// activations are. The quantizer leaves it, and the cpu backend looks for it.
struct Headroom {
  static constexpr int64_t kMaxSteps = 2;

  /// 255 times this fits 16 bits. It bounds the positive weights of a sum
  /// together, and likewise the negative ones.
  static constexpr int kLimit = 128;

  /// Which of a channel's sums takes a row of the weights. The result is at
  /// most the row.
  int64_t getSum(int64_t row) const {
    int64_t position = row % run, first = row - position % (4 * steps);
    return first + position / 2 % 2;
  }

  /// Whether [rows, `columns`] weights have it.
  bool isIn(llvm::ArrayRef<int8_t> weights, int64_t columns) const;

  /// As `getRunLength` gives it. Steps start anew with each run.
  int64_t run;
  int64_t steps = kMaxSteps;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_HEADROOM_H
