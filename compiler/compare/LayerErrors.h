#ifndef PRECAST_COMPILER_COMPARE_LAYERERRORS_H
#define PRECAST_COMPILER_COMPARE_LAYERERRORS_H

#include "compiler/compare/ErrorSums.h"
#include "compiler/compare/Probes.h"
#include "dialects/graph/Types.h"
#include "runtime/extensions/Module.h"

namespace mlir::precast {

struct LayerError {
  /// The source nodes of one instruction.
  std::vector<std::string> nodes;
  /// Earlier nodes that could not be measured, and so count towards this.
  std::vector<std::string> includes;
  uint32_t position;
  /// With the model's values as its inputs, and with the program's own.
  ErrorSums own, accumulated;
  /// See Candidate.
  const void *namesake = nullptr;
};

/// Runs a program, and compares the result of each instruction with the
/// model's.
class LayerErrors {
public:
  using Values = ArrayRef<runtime::Value>;

  /// The runs that are given the model's values go to `corrected`, which may be
  /// `program` itself if that has no state.
  LayerErrors(runtime::Module &program, runtime::Module &corrected,
              runtime::Method method, std::vector<Probe> probes);

  void resetState();

  /// `taps` has the model's values for these inputs. It gives the outputs of an
  /// undisturbed run. The first sample settles which tensors correspond.
  runtime::Result<std::vector<runtime::Value>> add(Values inputs, Values taps);

  /// The one whose own error is greatest comes first.
  std::vector<LayerError> getResults() const;

private:
  struct Measure {
    Probe probe;
    std::optional<Candidate> match = std::nullopt;
    ErrorSums own = {}, accumulated = {};
  };
  using Visitor = function_ref<void(Measure &, const runtime::Tensor &)>;

  runtime::Result<std::vector<runtime::Value>>
  run(runtime::Module &module, Values inputs, Visitor visit);

  runtime::Module &program, &corrected;
  runtime::Method method;
  std::vector<Measure> measures;
  bool isMatched = false;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_LAYERERRORS_H
