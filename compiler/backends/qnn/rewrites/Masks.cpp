#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::qnn {

using namespace graph;

/// Scores this far below the rest have no share, and six such masks still add
/// up to a finite fp16.
static constexpr float kFiniteMask = 1e4;

/// Whether a huge negative operand of `op` can only make its result so too.
static bool carriesMask(Operation *op) {
  return isa<AddOp, ConcatOp, MinOp, MulOp, PadOp, SelectOp, SubOp>(op) ||
         op->hasTrait<KeepsEncoding>();
}

static bool onlyFeedsSoftmax(Operation *op) {
  llvm::SetVector<Operation *> carriers;
  carriers.insert(op);
  for (size_t index = 0; index < carriers.size(); ++index) {
    if (!carriesMask(carriers[index]))
      return false;
    for (Operation *user : carriers[index]->getUsers())
      if (!isa<SoftmaxOp>(user))
        carriers.insert(user);
  }
  return true;
}

static bool holdsMask(Value value) {
  if (!getElementType(value).isF32())
    return false;
  FailureOr<ConstantData> data = evaluate(value);
  return succeeded(data) &&
         llvm::any_of(data->getValues<float>(), [](float each) {
           return std::abs(each) >= kMaskMagnitude;
         });
}

static Value makeFinite(KernelOp op, graph::Builder &builder) {
  if (!carriesMask(op) || llvm::none_of(op->getOperands(), getConstantAttr) ||
      !onlyFeedsSoftmax(op) || llvm::none_of(op->getOperands(), holdsMask))
    return nullptr;
  return builder.rebuild(
      op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return holdsMask(operand)
                   ? builder.clamp(operand, -kFiniteMask, kFiniteMask)
                   : operand;
      }));
}

void addMaskRewrites(RewritePatternSet &patterns) {
  addRewrite<KernelOp>(patterns, makeFinite);
}

} // namespace mlir::precast::qnn
