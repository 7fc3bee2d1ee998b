// Fourier transforms, as products with a table. A tensor's last axis holds a
// real value, or a real and an imaginary part.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_FOURIER_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_FOURIER_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

struct FourierOptions {
  /// Of the signal, which is cut or filled with zeros to match.
  int64_t length;
  bool isInverse = false;
  /// The signal is real, and its spectrum has only the half that is not a
  /// mirror image.
  bool isOneSided = false;
};

/// `axis` is normalized, and is not the last.
Value buildFourier(graph::Builder &builder, Value input, int64_t axis,
                   const FourierOptions &options);

/// From [batch, samples, parts] to [batch, frames, length, parts].
Value buildFrames(graph::Builder &builder, Value input, int64_t length,
                  int64_t step);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_FOURIER_H
