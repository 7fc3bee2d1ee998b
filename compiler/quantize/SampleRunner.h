#ifndef PRECAST_COMPILER_QUANTIZE_SAMPLERUNNER_H
#define PRECAST_COMPILER_QUANTIZE_SAMPLERUNNER_H

#include "compiler/execute/HostProgram.h"
#include "compiler/samples/Samples.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

/// A copy of a method, compiled for this machine, and the samples to run it on.
class SampleRunner {
public:
  using Results = ArrayRef<::precast::runtime::Value>;

  /// The copy gives `taps` as its results.
  static FailureOr<SampleRunner> create(func::FuncOp method, ValueRange taps,
                                        const SampleOptions &options);

  size_t getSampleCount() const { return samples.size(); }

  /// Holds one sample at a time. `take` gets its position in `indices`. With a
  /// label, there is a progress bar.
  LogicalResult run(ArrayRef<size_t> indices, StringRef label,
                    function_ref<void(size_t, Results)> take);

private:
  SampleRunner(std::unique_ptr<::precast::runtime::Module> program,
               Samples samples)
      : program(std::move(program)), samples(std::move(samples)) {}

  std::unique_ptr<::precast::runtime::Module> program;
  Samples samples;
};

/// Which samples calibrate, and which are set aside to judge the result.
struct SampleSplit {
  SampleSplit(size_t count, bool setsAside);

  SmallVector<size_t> calibration, setAside;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_SAMPLERUNNER_H
