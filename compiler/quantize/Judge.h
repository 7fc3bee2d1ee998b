#ifndef PRECAST_COMPILER_QUANTIZE_JUDGE_H
#define PRECAST_COMPILER_QUANTIZE_JUDGE_H

#include "compiler/compare/OutputErrors.h"
#include "compiler/quantize/NarrowWeights.h"

namespace mlir::precast {

/// Measures recipes, by compiling and running them on the samples that were set
/// aside from calibration.
class Judge {
public:
  /// It refers to all three for as long as it lives.
  static FailureOr<Judge> create(func::FuncOp method,
                                 const SampleOptions &samples,
                                 NarrowWeights &narrow);

  size_t getSampleCount() const { return indices.size(); }

  /// The worst output or part of one, over at most `limit` samples.
  FailureOr<OutputError> measure(const Recipe &recipe, size_t limit = SIZE_MAX);

private:
  Judge(func::FuncOp method, const SampleOptions &samples,
        NarrowWeights &narrow)
      : method(method), samples(samples), narrow(narrow), errors(method) {}

  func::FuncOp method;
  const SampleOptions &samples;
  NarrowWeights &narrow;
  OutputErrors errors;
  SmallVector<size_t> indices;
  /// The float model's outputs for each of those, and the bytes of them all.
  std::vector<std::vector<runtime::Value>> expected;
  std::vector<std::vector<char>> storage;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_JUDGE_H
