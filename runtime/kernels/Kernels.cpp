#include "runtime/kernels/Kernels.h"

#include <iterator>

namespace precast::kernels {

runtime::Span<const runtime::Kernel> getAllKernels() {
#if defined(PRECAST_KERNEL_LIST)
  // An array cannot be empty.
  static const runtime::Kernel chosen[] = {{}, PRECAST_KERNEL_LIST};
  return {chosen + 1, std::size(chosen) - 1};
#else
  static const runtime::Kernel all[] = {kConv,
                                        kMaxPool,
                                        kAvgPool,
                                        kMatmul,
                                        kAdd,
                                        kSub,
                                        kMul,
                                        kDiv,
                                        kMax,
                                        kMin,
                                        kClamp,
                                        kHardSigmoid,
                                        kHardSwish,
                                        kSigmoid,
                                        kTanh,
                                        kSqrt,
                                        kSoftmax,
                                        kReduceMean,
                                        kQuantize,
                                        kDequantize,
                                        kCast,
                                        kCopy,
                                        kTranspose,
                                        kConcat,
                                        kSlice,
                                        kPad,
                                        kGather,
                                        kReadScalar,
                                        kFillScalar,
                                        kSilu,
                                        kGelu,
                                        kGeluTanh,
                                        kMath,
                                        kPow,
                                        kRem,
                                        kCompare,
                                        kSelect,
                                        kBitwise,
                                        kReduce,
                                        kCumSum,
                                        kLayerNorm,
                                        kRmsNorm,
                                        kBroadcast,
                                        kGatherElements,
                                        kScatterElements,
                                        kTopK,
                                        kAttention,
                                        kBitcast,
                                        kBlockMatmul,
                                        kDequantizeBlocks,
                                        kStoreRow,
                                        kOrderRows,
                                        kSuppressBoxes};
  return all;
#endif
}

const runtime::Kernel *findKernel(std::string_view name) {
  for (const runtime::Kernel &kernel : getAllKernels())
    if (name == kernel.name)
      return &kernel;
  return nullptr;
}

} // namespace precast::kernels
