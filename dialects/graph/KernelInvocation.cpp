#include "dialects/graph/KernelInvocation.h"

#include "runtime/kernels/Kernels.h"

namespace mlir::precast::graph {

static LogicalResult report(const runtime::Status &status,
                            function_ref<InFlightDiagnostic()> emitError) {
  if (!status.ok() && emitError)
    emitError() << Twine(status.message());
  return success(status.ok());
}

KernelInvocation::KernelInvocation(KernelSpec spec, TypeRange inputs,
                                   TypeRange outputs)
    : spec(std::move(spec)),
      kernel(::precast::kernels::findKernel(this->spec.name)),
      inputCount(inputs.size()) {
  // The tensors point into the encodings, which therefore must not move.
  encodings.reserve(inputs.size() + outputs.size());
  for (Type each : llvm::concat<Type>(inputs, outputs)) {
    auto type = cast<ShapedType>(each);
    const Encoding &encoding =
        encodings.emplace_back(Encoding::get(type.getElementType()));
    runtime::Tensor &tensor = tensors.emplace_back();
    tensor.type = *getRuntimeType(type.getElementType());
    tensor.rank = type.getRank();
    llvm::copy(type.getShape(), tensor.extents);
    tensor.quantization = {encoding.scales, encoding.zeroPoints, encoding.axis};
  }
}

runtime::KernelCall KernelInvocation::getCall() const {
  runtime::KernelCall call;
  call.inputs = {tensors.data(), inputCount};
  call.outputs = {tensors.data() + inputCount, tensors.size() - inputCount};
  call.ints = spec.ints;
  call.floats = spec.floats;
  return call;
}

LogicalResult
KernelInvocation::check(function_ref<InFlightDiagnostic()> emitError,
                        size_t registerReads, size_t registerWrites) {
  if (!kernel) {
    if (emitError)
      emitError() << "there is no portable kernel \"" << spec.name << '"';
    return failure();
  }
  SmallVector<int64_t> reads(registerReads), writes(registerWrites);
  runtime::KernelCall call = getCall();
  call.reads = reads;
  call.writes = writes;
  return report(kernel->check(call), emitError);
}

LogicalResult
KernelInvocation::run(ArrayRef<const void *> data,
                      function_ref<InFlightDiagnostic()> emitError) {
  if (failed(check(emitError)))
    return failure();
  for (auto [tensor, pointer] : llvm::zip_equal(tensors, data))
    tensor.data = const_cast<void *>(pointer);
  return report(kernel->run(getCall()), emitError);
}

} // namespace mlir::precast::graph
