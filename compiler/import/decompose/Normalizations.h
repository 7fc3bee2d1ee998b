// Normalizations of f32 and f64. Axes are normalized, and `x` is not null.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_NORMALIZATIONS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_NORMALIZATIONS_H

#include "compiler/import/decompose/Reductions.h"

namespace mlir::precast {

/// Each keeps the reduced axes, with extent 1.
struct Moments {
  Expr mean;
  /// The input less the mean.
  Expr centered;
  Expr variance;
};
Moments buildMoments(Expr x, Axes axes);

/// These two normalize over `axis` and the axes after it, together. `scale` and
/// `bias` broadcast to the shape of `x`. `bias` may be null.
Expr buildLayerNorm(Expr x, int64_t axis, Expr scale, Expr bias, float epsilon);
Expr buildRmsNorm(Expr x, int64_t axis, Expr scale, float epsilon);

/// `x` over its norm along `axis`, or zero where that is zero.
Expr buildLpNormalization(Expr x, int64_t axis, int64_t p);

// These take [batch, channels, ...].

/// `scale` and `bias` are vectors of `parameterCount` elements: one for each
/// channel, or one for each group.
Expr buildGroupNorm(Expr x, int64_t groups, Expr scale, Expr bias,
                    int64_t parameterCount, float epsilon);

/// Each has an element for each channel.
struct BatchNormParameters {
  Value scale;
  Value bias;
  Value mean;
  Value variance;
};

/// Normalizes along axis 1.
Value buildBatchNorm(graph::Builder &builder, Value input,
                     const BatchNormParameters &parameters, float epsilon);

/// x / (bias + alpha * m) ^ beta, where m is the mean square of the `size`
/// channels around each element.
Expr buildLocalResponseNorm(Expr x, int64_t size, float alpha, float beta,
                            float bias);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_NORMALIZATIONS_H
