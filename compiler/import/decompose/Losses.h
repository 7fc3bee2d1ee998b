// Losses for classification.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_LOSSES_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_LOSSES_H

#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

enum class LossReduction : uint8_t { None, Sum, Mean };

/// The negative log-likelihood of `labels` [batch, ...] under
/// `logProbabilities` [batch, classes, ...]. `classWeights` may be null. The
/// mean is weighted, and leaves out the labels that equal `ignoredLabel`.
Expr buildNllLoss(Expr logProbabilities, Expr labels, Expr classWeights,
                  std::optional<int64_t> ignoredLabel, LossReduction reduction);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_LOSSES_H
