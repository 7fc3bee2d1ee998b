#ifndef PRECAST_COMPILER_QUANTIZE_CALIBRATIONDATA_H
#define PRECAST_COMPILER_QUANTIZE_CALIBRATIONDATA_H

#include "mlir/IR/Location.h"
#include "runtime/core/Method.h"
#include "runtime/extensions/numpy/Array.h"

#include <vector>

namespace mlir::precast {

/// Samples on disk, which are read one at a time.
class CalibrationData {
public:
  using Sample = std::vector<::precast::runtime::numpy::Array>;

  /// `path` is a folder of .npz files, or one such file.
  static FailureOr<CalibrationData> open(StringRef path, Location loc);

  size_t size() const { return files.size(); }

  /// The arrays of a sample, in the order of the method's inputs.
  FailureOr<Sample> read(size_t index,
                         const ::precast::runtime::Method &method) const;

  /// Starts an error that names a sample's file.
  InFlightDiagnostic emitError(size_t index) const;

private:
  explicit CalibrationData(Location loc) : loc(loc) {}

  Location loc;
  std::vector<std::string> files;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_CALIBRATIONDATA_H
