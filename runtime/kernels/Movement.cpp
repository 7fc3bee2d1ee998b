// Ops that move stored values and compute nothing.

#include "runtime/kernels/Cast.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/Nibbles.h"
#include "runtime/kernels/Quantize.h"
#include "runtime/kernels/StridedCopy.h"

#include <algorithm>
#include <cstring>

namespace precast::kernels {
namespace {

StridedView getWhole(const Tensor &tensor) {
  return {tensor, 0, getBroadcastStrides(tensor)};
}

/// One input, an output of its rank and storage, and some ints for each axis.
Status checkPerAxisOp(const KernelCall &call, size_t intsPerAxis,
                      size_t floats = 0) {
  PRECAST_RETURN_IF_ERROR(
      checkSignature(call, {1, 1, Signature::kAny, floats}));
  const Tensor &input = call.inputs[0];
  PRECAST_RETURN_IF_ERROR(
      checkCount("ints", call.ints.size(), intsPerAxis * input.rank));
  PRECAST_RETURN_IF_ERROR(checkRank("output", call.outputs[0], input.rank));
  return checkSameStorage(input, call.outputs[0]);
}

Status checkCopy(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {}));
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  if (getElementCount(input) != getElementCount(output))
    return invalid("shapes {} and {} differ in their number of elements",
                   input.getShape(), output.getShape());
  return checkType("output", output, input.type);
}

Status checkBitcast(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {}));
  const auto &from = getInfo(call.inputs[0].type);
  const auto &to = getInfo(call.outputs[0].type);
  if (from.bits != to.bits)
    return invalid("{} and {} differ in width", from.name, to.name);
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

Status runCopy(const KernelCall &call) {
  if (size_t bytes = getByteSize(call.outputs[0]))
    std::memmove(call.outputs[0].data, call.inputs[0].data, bytes);
  return {};
}

Status checkTranspose(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkPerAxisOp(call, 1));
  const Tensor &input = call.inputs[0];
  bool isTaken[runtime::kMaxRank] = {};
  int64_t shape[runtime::kMaxRank] = {};
  for (size_t axis = 0; axis < input.rank; ++axis) {
    int64_t from = call.ints[axis];
    if (from < 0 || from >= input.rank || isTaken[from])
      return invalid("{} is not a permutation", call.ints);
    isTaken[from] = true;
    shape[axis] = input.extents[from];
  }
  return checkShape("output", call.outputs[0], {shape, input.rank});
}

Status runTranspose(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  Strides strides = getBroadcastStrides(call.inputs[0]);
  StridedView source = {call.inputs[0], 0, {}};
  for (size_t axis = 0; axis < output.rank; ++axis)
    source.strides[axis] = strides[call.ints[axis]];
  copyStrided(output.getShape(), source, getWhole(output));
  return {};
}

Status checkConcat(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, Signature::kAny, 1}));
  const Tensor &output = call.outputs[0];
  int64_t axis = call.ints[0];
  PRECAST_RETURN_IF_ERROR(checkAxis(axis, output));
  int64_t unfilled = output.extents[axis];
  for (const Tensor &input : call.inputs) {
    PRECAST_RETURN_IF_ERROR(checkSameStorage(input, output));
    Tensor part = output;
    part.extents[axis] = input.extents[axis];
    PRECAST_RETURN_IF_ERROR(checkShape("input", input, part.getShape()));
    unfilled -= input.extents[axis];
    if (unfilled < 0)
      break;
  }
  if (unfilled != 0)
    return invalid("the inputs do not add up to {} along axis {}",
                   output.getShape(), axis);
  return {};
}

Status runConcat(const KernelCall &call) {
  int64_t axis = call.ints[0];
  StridedView target = getWhole(call.outputs[0]);
  for (const Tensor &input : call.inputs) {
    copyStrided(input.getShape(), getWhole(input), target);
    target.offset += input.extents[axis] * target.strides[axis];
  }
  return {};
}

Status checkSlice(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkPerAxisOp(call, 2));
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  for (size_t axis = 0; axis < input.rank; ++axis) {
    int64_t start = call.ints[axis];
    int64_t step = call.ints[input.rank + axis];
    int64_t count = output.extents[axis];
    int64_t extent = input.extents[axis];
    if (count == 0)
      continue;
    std::optional<int64_t> reach = runtime::checkedMul(count - 1, step);
    if (step == 0 || start < 0 || start >= extent || !reach ||
        *reach < -start || *reach >= extent - start)
      return invalid("cannot take {} elements from {} in steps of {} along "
                     "axis {} of {}",
                     count, start, step, axis, input.getShape());
  }
  return {};
}

Status runSlice(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};
  StridedView source = getWhole(call.inputs[0]);
  for (size_t axis = 0; axis < output.rank; ++axis) {
    source.offset += call.ints[axis] * source.strides[axis];
    // A step that is never taken may be large enough to overflow.
    if (output.extents[axis] > 1)
      source.strides[axis] *= call.ints[output.rank + axis];
  }
  copyStrided(output.getShape(), source, getWhole(output));
  return {};
}

Status checkPad(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkPerAxisOp(call, 2, 1));
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  for (size_t axis = 0; axis < input.rank; ++axis) {
    int64_t before = call.ints[axis];
    int64_t after = call.ints[input.rank + axis];
    if (before < 0 || after < 0 ||
        runtime::checkedAdd(before, after) !=
            output.extents[axis] - input.extents[axis])
      return invalid("pads {} do not take shape {} to {}", call.ints,
                     input.getShape(), output.getShape());
  }
  return output.isQuantized() ? checkEncoding("output", output) : Status();
}

Status runPad(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  if (output.isQuantized())
    fillQuantized(output, call.floats[0]);
  else
    fillWithCast(output, ElementType::F32, call.floats.data());
  if (getElementCount(input) == 0)
    return {};
  StridedView target = getWhole(output);
  for (size_t axis = 0; axis < output.rank; ++axis)
    target.offset += call.ints[axis] * target.strides[axis];
  copyStrided(input.getShape(), getWhole(input), target);
  return {};
}

Status checkBroadcastTo(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {}));
  const Tensor &output = call.outputs[0];
  PRECAST_RETURN_IF_ERROR(
      checkBroadcast(call.inputs[0], output, output, output.rank));
  return checkSameStorage(call.inputs[0], output);
}

Status runBroadcast(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  copyStrided(output.getShape(), {input, 0, getBroadcastStrides(input)},
              {output, 0, getBroadcastStrides(output)});
  return {};
}

Status checkGather(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 2, 1}));
  const Tensor &input = call.inputs[0];
  const Tensor &indices = call.inputs[1];
  int64_t axis = call.ints[0];
  PRECAST_RETURN_IF_ERROR(checkAxis(axis, input));
  PRECAST_RETURN_IF_ERROR(checkIndexType(indices));
  int64_t shape[2 * runtime::kMaxRank];
  int64_t *end = std::copy_n(input.extents, axis, shape);
  end = std::copy_n(indices.extents, indices.rank, end);
  end = std::copy(input.extents + axis + 1, input.extents + input.rank, end);
  PRECAST_RETURN_IF_ERROR(checkShape(
      "output", call.outputs[0], {shape, static_cast<size_t>(end - shape)}));
  return checkSameEncoding(input, call.outputs[0]);
}

/// Appends `count` elements of `input` to the `filled` that `output` has.
void appendElements(const Tensor &input, int64_t first, int64_t count,
                    const Tensor &output, int64_t filled) {
  if (isWholeByte(input.type)) {
    size_t width = getElementBytes(input.type);
    std::memmove(getData<char>(output) + filled * width,
                 getData<char>(input) + first * width, count * width);
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    appendNibble(output.data, filled + i, loadNibble(input, first + i));
}

Status runGather(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &indices = call.inputs[1];
  if (getElementCount(call.outputs[0]) == 0)
    return {};
  AxisSplit split(input, call.ints[0]);
  int64_t indexCount = getElementCount(indices);
  int64_t filled = 0;
  for (int64_t outer = 0; outer < split.outer; ++outer) {
    for (int64_t i = 0; i < indexCount; ++i, filled += split.inner) {
      // Checked at each use, since the output could overlap the indices.
      int64_t index = loadIndex(indices, i);
      if (index < -split.extent || index >= split.extent)
        return indexOutOfRange(index, split.extent);
      int64_t row =
          outer * split.extent + index + (index < 0 ? split.extent : 0);
      appendElements(input, row * split.inner, split.inner, call.outputs[0],
                     filled);
    }
  }
  return {};
}

} // namespace

const runtime::Kernel kCopy = {"copy", checkCopy, runCopy};
const runtime::Kernel kBitcast = {"bitcast", checkBitcast, runCopy};
const runtime::Kernel kTranspose = {"transpose", checkTranspose, runTranspose};
const runtime::Kernel kConcat = {"concat", checkConcat, runConcat};
const runtime::Kernel kSlice = {"slice", checkSlice, runSlice};
const runtime::Kernel kPad = {"pad", checkPad, runPad};
const runtime::Kernel kBroadcast = {"broadcast", checkBroadcastTo,
                                    runBroadcast};
const runtime::Kernel kGather = {"gather", checkGather, runGather};

} // namespace precast::kernels
