// Activation functions of f32 and f64. None overflows where its result is
// finite.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_ACTIVATIONS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_ACTIVATIONS_H

#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

Expr buildSigmoid(Expr x);
Expr buildHardSigmoid(Expr x, double alpha, double beta);
Expr buildHardSwish(Expr x);
/// x * sigmoid(alpha * x).
Expr buildSwish(Expr x, double alpha);
Expr buildGelu(Expr x);
Expr buildGeluTanh(Expr x);

Expr buildLeakyRelu(Expr x, double slope);
/// This one takes integers too. `slope` broadcasts to the shape of `x`.
Expr buildPRelu(Expr x, Expr slope);
Expr buildThresholdedRelu(Expr x, double threshold);
/// Zero within `threshold` of it, and elsewhere moved towards it by `bias`.
Expr buildShrink(Expr x, double threshold, double bias);

Expr buildElu(Expr x, double alpha);
Expr buildCelu(Expr x, double alpha);
Expr buildSoftplus(Expr x);
Expr buildSoftsign(Expr x);
Expr buildMish(Expr x);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_ACTIVATIONS_H
