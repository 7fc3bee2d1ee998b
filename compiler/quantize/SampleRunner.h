#ifndef PRECAST_COMPILER_QUANTIZE_SAMPLERUNNER_H
#define PRECAST_COMPILER_QUANTIZE_SAMPLERUNNER_H

#include "compiler/execute/HostProgram.h"
#include "compiler/quantize/Options.h"
#include "compiler/samples/Samples.h"
#include "dialects/graph/Methods.h"

namespace mlir::precast {

/// A copy of a method, compiled for this machine, and the samples to run it on.
///
/// State is carried from one sample of a sequence to the next. Each sequence
/// comes after the matching one of any earlier method that writes a state which
/// this one reads, as a decoder comes after its encoder.
class SampleRunner {
public:
  struct Results {
    /// Of the sample, among those that were asked for.
    size_t position;
    /// The one that ran.
    size_t variant;
    /// The taps. Each has the greatest rank that it has in any variant.
    ArrayRef<::precast::runtime::Value> values;
  };

  /// Each variant gives its list of `taps`, which are all as long. A null tap
  /// gives no floats.
  static FailureOr<SampleRunner> create(const graph::MethodVariants &method,
                                        ArrayRef<SmallVector<Value>> taps,
                                        const QuantizeOptions &options);

  size_t getSampleCount() const { return own.samples.size(); }

  /// `indices` ascend. It holds one sample at a time. With a label, there is a
  /// progress bar.
  LogicalResult run(ArrayRef<size_t> indices, StringRef label,
                    function_ref<void(const Results &)> take);

private:
  struct Feed {
    ::precast::runtime::Method method;
    Samples samples;
    /// The first sample of the sequence to run next.
    size_t next = 0;
  };

  SampleRunner(std::unique_ptr<::precast::runtime::Module> program, Feed own,
               std::vector<Feed> earlier, bool hasVariants)
      : program(std::move(program)), own(std::move(own)),
        earlier(std::move(earlier)), hasVariants(hasVariants) {}

  FailureOr<std::vector<::precast::runtime::Value>> runSample(const Feed &feed,
                                                              size_t index);
  LogicalResult startSequence();

  std::unique_ptr<::precast::runtime::Module> program;
  Feed own;
  std::vector<Feed> earlier;
  bool hasVariants;
};

/// Which samples calibrate, and which are set aside to judge the result.
struct SampleSplit {
  SampleSplit(size_t count, bool setsAside);

  SmallVector<size_t> calibration, setAside;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_SAMPLERUNNER_H
