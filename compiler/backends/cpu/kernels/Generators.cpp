#include "compiler/backends/cpu/kernels/Generators.h"

#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/KernelBuilder.h"
#include "compiler/backends/cpu/kernels/Support.h"
#include "compiler/backends/cpu/kernels/WinogradPlan.h"

namespace mlir::precast::cpu {

using namespace graph;

void generateKernel(KernelBuilder &kernel, FusionOp fusion) {
  Operation *anchor = getAnchor(fusion);
  if (!anchor)
    return generateElementwise(kernel, fusion);
  if (auto conv = dyn_cast<ConvOp>(anchor)) {
    if (suitsDepthwise(conv))
      return generateDepthwise(kernel, fusion);
    if (std::optional<WinogradPlan> plan =
            WinogradPlan::choose(conv, kernel.getTarget()))
      return generateWinograd(kernel, fusion, *plan);
  }
  if (isa<AttentionOp>(anchor))
    return generateAttention(kernel, fusion);
  if (auto blocked = dyn_cast<BlockMatMulOp>(anchor);
      blocked && suitsRoundedMatMul(blocked, kernel.getTarget()))
    return generateRoundedMatMul(kernel, fusion);
  if (isa<BlockMatMulOp, ConvOp, MatMulOp>(anchor))
    return hasPackableWeights(anchor) ? generateDense(kernel, fusion)
                                      : generateBatchMatMul(kernel, fusion);
  if (isa<LayerNormOp, ReduceOp, RmsNormOp, SoftmaxOp>(anchor))
    return generateRows(kernel, fusion);
  if (isa<AvgPoolOp, MaxPoolOp, ReduceMeanOp>(anchor))
    return generatePooling(kernel, fusion);
  if (isa<ConcatOp>(anchor) &&
      !llvm::hasSingleElement(fusion.getBody()->without_terminator()))
    return generateConcat(kernel, fusion);
  if (isa<GatherOp>(anchor))
    return generateGather(kernel, fusion);
  generateCopy(kernel, fusion);
}

} // namespace mlir::precast::cpu
