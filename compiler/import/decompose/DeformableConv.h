// A convolution whose taps are moved by amounts computed at run time.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_DEFORMABLECONV_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_DEFORMABLECONV_H

#include "compiler/import/decompose/Expr.h"
#include "compiler/import/decompose/Windows.h"

namespace mlir::precast {

struct Deformation {
  /// [batch, groups * taps * spatial axes, windows...], in elements.
  Value offsets;
  /// A factor for each tap, [batch, groups * taps, windows...]. May be null.
  Value mask;
  /// How many runs of channels move on their own.
  int64_t groups;
};

/// The other operands are those of `buildConv`.
Value buildDeformableConv(Expr x, Value filter, Value bias,
                          const Deformation &deformation,
                          const WindowOptions &window, int64_t groups);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_DEFORMABLECONV_H
