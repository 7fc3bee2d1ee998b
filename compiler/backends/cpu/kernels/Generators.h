#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GENERATORS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GENERATORS_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::cpu {

class KernelBuilder;
struct Target;
struct WinogradPlan;

/// Emits the body of the kernel for a fusion of supported ops.
void generateKernel(KernelBuilder &kernel, graph::FusionOp fusion);

/// Work divides into about this many items where it can, which lets a few
/// threads finish together.
constexpr int64_t kPreferredItems = 16;

/// An item with fewer elements than this is not worth handing to a thread.
constexpr int64_t kElementsPerItem = 8192;

// The generators, one to a file.
void generateAttention(KernelBuilder &kernel, graph::FusionOp fusion);
void generateBatchMatMul(KernelBuilder &kernel, graph::FusionOp fusion);
void generateConcat(KernelBuilder &kernel, graph::FusionOp fusion);
void generateCopy(KernelBuilder &kernel, graph::FusionOp fusion);
void generateDense(KernelBuilder &kernel, graph::FusionOp fusion);
void generateDepthwise(KernelBuilder &kernel, graph::FusionOp fusion);
void generateElementwise(KernelBuilder &kernel, graph::FusionOp fusion);
void generateFewQueries(KernelBuilder &kernel, graph::AttentionOp op);
void generateGather(KernelBuilder &kernel, graph::FusionOp fusion);
void generatePooling(KernelBuilder &kernel, graph::FusionOp fusion);
void generateRoundedMatMul(KernelBuilder &kernel, graph::FusionOp fusion);
void generateRows(KernelBuilder &kernel, graph::FusionOp fusion);
void generateWinograd(KernelBuilder &kernel, graph::FusionOp fusion,
                      const WinogradPlan &plan);

/// Nothing if `generateGather` suits `op`, and else the reason.
std::optional<std::string> checkGather(graph::GatherOp op);

/// Whether `generateDepthwise` suits a conv; `generateDense` suits them all.
bool suitsDepthwise(graph::ConvOp conv);

bool suitsRoundedMatMul(graph::BlockMatMulOp op, const Target &target);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GENERATORS_H
