#ifndef PRECAST_COMPILER_SAMPLES_SAMPLES_H
#define PRECAST_COMPILER_SAMPLES_SAMPLES_H

#include "compiler/samples/SampleOptions.h"
#include "mlir/IR/Location.h"
#include "runtime/core/Method.h"
#include "runtime/extensions/numpy/Array.h"

namespace mlir::precast {

namespace samples {
class Source;
} // namespace samples

struct Sample {
  /// One for each of the method's inputs, as `Module::run` takes them.
  std::vector<::precast::runtime::Value> inputs;
  /// What those point into.
  std::vector<::precast::runtime::numpy::Array> arrays;
};

/// Samples on disk, in any form that docs/samples.md describes. They are read
/// one at a time.
class Samples {
public:
  /// The result holds at least one sample, and does not refer to `method`.
  static FailureOr<Samples> open(const SampleOptions &options,
                                 const ::precast::runtime::Method &method,
                                 Location loc);

  size_t size() const;

  /// Whether a sample starts from fresh state, and not from that which the one
  /// before it left.
  bool startsSequence(size_t index) const;

  /// `method` has the same inputs as the one given to `open`.
  FailureOr<Sample> read(size_t index,
                         const ::precast::runtime::Method &method) const;

  /// Starts an error that names a sample.
  InFlightDiagnostic emitError(size_t index) const;

private:
  Samples(std::shared_ptr<const samples::Source> source, Location loc)
      : source(std::move(source)), loc(loc) {}

  std::shared_ptr<const samples::Source> source;
  Location loc;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SAMPLES_SAMPLES_H
