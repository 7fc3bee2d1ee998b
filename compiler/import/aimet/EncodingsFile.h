// The file of encodings that Qualcomm's AIMET writes beside a float model.

#ifndef PRECAST_COMPILER_IMPORT_AIMET_ENCODINGSFILE_H
#define PRECAST_COMPILER_IMPORT_AIMET_ENCODINGSFILE_H

#include "dialects/graph/Types.h"
#include "mlir/IR/Location.h"

#include <map>

namespace mlir::precast::aimet {

/// real = (stored - zero point) * scale
struct TensorEncoding {
  /// Null for a tensor that stays float.
  Type storageType;
  std::vector<float> scales;
  /// One for each scale.
  std::vector<int64_t> zeroPoints;
  /// Version 1 gives neither of these. The tensor's user decides its axes, and
  /// the scales go output channel by output channel.
  std::optional<int64_t> axis;
  std::optional<graph::Shape> shape;
  /// Zero unless the scales are for blocks.
  int64_t blockSize = 0;
};

/// By the name of the tensor.
using Encodings = std::map<std::string, TensorEncoding, std::less<>>;

/// Reads versions 1 and 2.
FailureOr<Encodings> readEncodings(StringRef path, MLIRContext *context);

} // namespace mlir::precast::aimet

#endif // PRECAST_COMPILER_IMPORT_AIMET_ENCODINGSFILE_H
