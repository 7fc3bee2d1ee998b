#include "runtime/kernels/Kernels.h"

namespace precast::kernels {

runtime::Span<const runtime::Kernel> getAllKernels() {
  static const runtime::Kernel all[] = {kConv,
                                        kMaxPool,
                                        kAvgPool,
                                        kMatMul,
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
                                        kBlockMatMul,
                                        kDequantizeBlocks};
  return all;
}

const runtime::Kernel *findKernel(std::string_view name) {
  for (const runtime::Kernel &kernel : getAllKernels())
    if (name == kernel.name)
      return &kernel;
  return nullptr;
}

} // namespace precast::kernels
