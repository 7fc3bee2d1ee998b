#ifndef PRECAST_COMPILER_QUANTIZE_JUDGE_H
#define PRECAST_COMPILER_QUANTIZE_JUDGE_H

#include "compiler/compare/OutputErrors.h"
#include "compiler/quantize/NarrowWeights.h"

namespace mlir::precast {

/// Measures recipes, by compiling and running them on the samples that were set
/// aside from calibration, or else on the first few.
class Judge {
public:
  /// It refers to all three for as long as it lives.
  static FailureOr<Judge> create(const graph::MethodVariants &method,
                                 const QuantizeOptions &options,
                                 NarrowWeights &narrow);

  size_t getSampleCount() const { return indices.size(); }

  /// The worst output or part of one, in any variant, over at most `limit`
  /// samples.
  FailureOr<OutputError> measure(const Recipe &recipe, size_t limit = SIZE_MAX);

private:
  Judge(const graph::MethodVariants &method, const QuantizeOptions &options,
        NarrowWeights &narrow)
      : method(method), options(options), narrow(narrow),
        errors(method.functions.begin(), method.functions.end()) {}

  const graph::MethodVariants &method;
  const QuantizeOptions &options;
  NarrowWeights &narrow;
  /// For each variant.
  std::vector<OutputErrors> errors;
  SmallVector<size_t> indices;
  /// The float model's outputs for each of those, and the bytes of them all.
  std::vector<std::vector<runtime::Value>> expected;
  std::vector<std::vector<char>> storage;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_JUDGE_H
