#ifndef PRECAST_COMPILER_COMPARE_PORTMAP_H
#define PRECAST_COMPILER_COMPARE_PORTMAP_H

#include "compiler/samples/Samples.h"
#include "dialects/graph/Types.h"

namespace mlir::precast {

/// Joins the ports of a program to those of its model, by name.
class PortMap {
public:
  /// Fails unless the program takes the model's inputs, and gives its outputs,
  /// which are the first `outputCount` of `model`. Either may be quantized.
  static FailureOr<PortMap> create(const runtime::Method &model,
                                   size_t outputCount,
                                   const runtime::Method &program,
                                   Location loc);

  /// The result may point into `sample`.
  runtime::Result<Sample> toProgramInputs(const Sample &sample) const;
  std::vector<runtime::Value>
  toModelOutputs(ArrayRef<runtime::Value> values) const;

private:
  explicit PortMap(const runtime::Method &program) : program(program) {}

  runtime::Method program;
  /// For each of the program's inputs, the model's; for each of the model's
  /// outputs, the program's.
  std::vector<size_t> inputs, outputs;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_PORTMAP_H
