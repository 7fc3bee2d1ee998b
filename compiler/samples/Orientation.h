#ifndef PRECAST_COMPILER_SAMPLES_ORIENTATION_H
#define PRECAST_COMPILER_SAMPLES_ORIENTATION_H

#include "llvm/ADT/StringRef.h"

namespace mlir::precast::samples {

/// How a camera stored a picture, against how it is to be seen.
struct Orientation {
  /// From the EXIF data of a JPEG or PNG file. If that is absent or damaged,
  /// the picture is upright.
  static Orientation read(llvm::StringRef file);

  /// A stored row runs backwards, and the rows come in reverse order.
  bool flipsX = false, flipsY = false;
  /// After that, rows are columns.
  bool transposes = false;
};

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_ORIENTATION_H
