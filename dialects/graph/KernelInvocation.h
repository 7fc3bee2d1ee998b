#ifndef PRECAST_DIALECTS_GRAPH_KERNELINVOCATION_H
#define PRECAST_DIALECTS_GRAPH_KERNELINVOCATION_H

#include "dialects/graph/Types.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/TypeRange.h"
#include "runtime/core/Kernel.h"

namespace mlir::precast::graph {

/// A portable kernel and its attributes; see runtime/kernels/Kernels.h.
struct KernelSpec {
  StringRef name;
  SmallVector<int64_t> ints = {};
  SmallVector<float, 2> floats = {};
};

/// A call of a portable kernel from within the compiler.
class KernelInvocation {
public:
  /// All the types must be valid tensors.
  KernelInvocation(KernelSpec spec, TypeRange inputs, TypeRange outputs);
  KernelInvocation(const KernelInvocation &) = delete;

  /// `emitError` may be null, here and below.
  LogicalResult check(function_ref<InFlightDiagnostic()> emitError,
                      size_t registerReads = 0, size_t registerWrites = 0);

  /// `data` holds the inputs, then the outputs.
  LogicalResult run(ArrayRef<const void *> data,
                    function_ref<InFlightDiagnostic()> emitError);

private:
  runtime::KernelCall getCall() const;

  KernelSpec spec;
  const runtime::Kernel *kernel;
  size_t inputCount;
  std::vector<Encoding> encodings;
  SmallVector<runtime::Tensor> tensors;
};

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_KERNELINVOCATION_H
