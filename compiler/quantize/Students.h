#ifndef PRECAST_COMPILER_QUANTIZE_STUDENTS_H
#define PRECAST_COMPILER_QUANTIZE_STUDENTS_H

#include "compiler/quantize/Calibration.h"
#include "compiler/quantize/numerics/Moments.h"
#include "compiler/support/Headroom.h"

namespace mlir::precast {

/// A layer whose weights are rounded to suit its inputs.
struct Student {
  /// In each variant.
  SmallVector<Layer, 1> layers;
  LayerRecipe *recipe;
  Moments moments;
  std::optional<Headroom> headroom;
};

std::vector<Student> chooseStudents(const Calibration &calibration);

/// Adds to its moments some of the patches that one run gave the layer.
void study(Student &student, Taps &taps, const SampleRunner::Results &results,
           size_t sampleCount);

/// Gives each one's recipe its rounded weights, and uses up its moments.
LogicalResult roundWeights(MutableArrayRef<Student> students,
                           const Calibration &calibration);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_STUDENTS_H
