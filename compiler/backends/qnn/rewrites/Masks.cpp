#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "compiler/simplify/Matchers.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::qnn {

using namespace graph;

/// Scores this far below the rest have no share, and six such masks still add
/// up to a finite fp16.
static constexpr float kFiniteMask = 1e4;

/// A mask that is scaled by less would no longer hide anything.
static constexpr float kLeastFactor = 0.01f;

/// Whether a huge negative operand of `op` can only make its result so too.
static bool carriesMask(Operation *op) {
  if (isa<MulOp>(op))
    return llvm::any_of(op->getOperands(), [](Value factor) {
      return matchScalar(factor) >= kLeastFactor;
    });
  return isa<AddOp, ConcatOp, MinOp, PadOp, SelectOp>(op) ||
         op->hasTrait<KeepsEncoding>();
}

static bool onlyFeedsSoftmax(Operation *op) {
  llvm::SetVector<Operation *> carriers;
  carriers.insert(op);
  for (size_t index = 0; index < carriers.size(); ++index)
    for (Operation *user : carriers[index]->getUsers()) {
      if (isa<SoftmaxOp>(user))
        continue;
      if (!carriesMask(user))
        return false;
      carriers.insert(user);
    }
  return true;
}

static bool holdsMask(Value value) {
  if (!getElementType(value).isF32())
    return false;
  FailureOr<ConstantData> data = evaluate(value);
  return succeeded(data) &&
         llvm::any_of(data->getValues<float>(),
                      [](float each) { return each <= -kMaskMagnitude; });
}

static Value makeFinite(KernelOp op, graph::Builder &builder) {
  // As in (1 - mask) * lowest. A product that is itself the scores is no mask.
  bool makesMask =
      isa<MulOp>(op) && llvm::none_of(op->getUsers(), llvm::IsaPred<SoftmaxOp>);
  if ((!makesMask && !carriesMask(op)) || isa<GatherOp>(op) ||
      llvm::none_of(op->getOperands(), holdsMask) || !onlyFeedsSoftmax(op))
    return nullptr;
  return builder.rebuild(
      op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return holdsMask(operand)
                   ? builder.clamp(operand, -kFiniteMask, INFINITY)
                   : operand;
      }));
}

void addMaskRewrites(RewritePatternSet &patterns) {
  addRewrite<KernelOp>(patterns, makeFinite);
}

} // namespace mlir::precast::qnn
