// Kernels that read or write registers.

#include "runtime/kernels/Cast.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"

#include <cstring>

namespace precast::kernels {
namespace {

Status checkReadScalar(const KernelCall &call) {
  Signature signature;
  signature.outputs = 0;
  signature.writes = 1;
  PRECAST_RETURN_IF_ERROR(checkSignature(call, signature));
  if (getElementCount(call.inputs[0]) != 1)
    return invalid("the input must have one element, found shape {}",
                   call.inputs[0].getShape());
  return checkWholeByte("input", call.inputs[0]);
}

Status runReadScalar(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  int64_t &result = call.writes[0];
  if (isFloat(input.type)) {
    double real = 0;
    castElements(input.type, input.data, ElementType::F64, &real, 1);
    std::memcpy(&result, &real, sizeof(result));
    return {};
  }
  castElements(input.type, input.data, ElementType::I64, &result, 1);
  if (input.type == ElementType::U64 && result < 0)
    return Status(StatusCode::RunFailed, "{} does not fit in a register",
                  static_cast<uint64_t>(result));
  return {};
}

Status checkFillScalar(const KernelCall &call) {
  Signature signature = {0, 0};
  signature.reads = 1;
  PRECAST_RETURN_IF_ERROR(checkSignature(call, signature));
  return checkWholeByte("output", call.outputs[0]);
}

Status runFillScalar(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (isFloat(output.type)) {
    double real;
    std::memcpy(&real, call.reads.data(), sizeof(real));
    fillWithCast(output, ElementType::F64, &real);
  } else {
    fillWithCast(output, ElementType::I64, call.reads.data());
  }
  return {};
}

Status checkStoreRow(const KernelCall &call) {
  Signature signature;
  signature.reads = 1;
  PRECAST_RETURN_IF_ERROR(checkSignature(call, signature));
  const Tensor &output = call.outputs[0];
  PRECAST_RETURN_IF_ERROR(checkAxis(0, output));
  PRECAST_RETURN_IF_ERROR(checkSameStorage(call.inputs[0], output));
  return checkShape("input", call.inputs[0],
                    output.getShape().slice(1, output.rank - 1));
}

Status runStoreRow(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  int64_t row = call.reads[0];
  if (row < 0 || row >= output.extents[0])
    return indexOutOfRange(row, output.extents[0]);
  if (size_t bytes = getByteSize(call.inputs[0]))
    std::memmove(getData<char>(output) + row * bytes, call.inputs[0].data,
                 bytes);
  return {};
}

} // namespace

const runtime::Kernel kStoreRow = {"store_row", checkStoreRow, runStoreRow};
const runtime::Kernel kReadScalar = {"read_scalar", checkReadScalar,
                                     runReadScalar};
const runtime::Kernel kFillScalar = {"fill_scalar", checkFillScalar,
                                     runFillScalar};

} // namespace precast::kernels
