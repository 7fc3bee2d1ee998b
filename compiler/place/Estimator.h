#ifndef PRECAST_COMPILER_PLACE_ESTIMATOR_H
#define PRECAST_COMPILER_PLACE_ESTIMATOR_H

#include "compiler/backends/Backend.h"

namespace mlir::precast {

/// Whether `op` only copies, rearranges or converts elements.
bool onlyMovesOrConverts(Operation *op);

/// The sizes of tensors and the times of ops, as they will be in the program.
class Estimator {
public:
  /// An f32 tensor is taken to have elements of `floatBits`, and to be integers
  /// if that is less than 32.
  explicit Estimator(unsigned floatBits) : floatBits(floatBits) {}

  int64_t getBytes(Value value) const;

  /// Its multiplications or its memory traffic, whichever takes longer.
  double getSeconds(Operation *op, const Speeds &speeds) const;

private:
  unsigned floatBits;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLACE_ESTIMATOR_H
