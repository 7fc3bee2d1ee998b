#ifndef PRECAST_COMPILER_SAMPLES_BITMAP_H
#define PRECAST_COMPILER_SAMPLES_BITMAP_H

#include "compiler/samples/Source.h"

namespace mlir::precast::samples {

/// Rows of pixels, with a byte for each channel.
struct Bitmap {
  /// From JPEG or PNG, to 1 channel or to R, G and B, and upright.
  static Result<Bitmap> decode(const std::string &path, int64_t channels);

  /// Gives it a new size, as `options` say.
  Bitmap fit(int64_t newHeight, int64_t newWidth,
             const ImageOptions &options) const;

  int64_t height, width, channels;
  std::vector<uint8_t> bytes;
};

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_BITMAP_H
