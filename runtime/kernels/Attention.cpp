// Attention, one query at a time. The keys come in pieces, and the sums so far
// are scaled down whenever a greater score turns up, so no scores are stored.

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Exponential.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/LoopNest.h"
#include "runtime/kernels/Staging.h"

namespace precast::kernels {
namespace {

enum Operand : uint8_t { kQuery, kKey, kValue, kFirstMask };

constexpr float kHidden = -std::numeric_limits<float>::infinity();

int64_t getRows(const Tensor &tensor) {
  return tensor.extents[tensor.rank - 2];
}
int64_t getColumns(const Tensor &tensor) {
  return tensor.extents[tensor.rank - 1];
}

Status checkAttention(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {3, Signature::kAny, 1, 2}));
  const Tensor &output = call.outputs[0];
  PRECAST_RETURN_IF_ERROR(checkAxis(1, output));
  PRECAST_RETURN_IF_ERROR(checkReal("output", output));
  for (size_t index = 0; index < call.inputs.size(); ++index) {
    const Tensor &input = call.inputs[index];
    if (index < kFirstMask || input.type != ElementType::Bool)
      PRECAST_RETURN_IF_ERROR(checkReal("input", input));
    PRECAST_RETURN_IF_ERROR(
        checkBroadcast(input, output, output, output.rank - 2));
  }
  const Tensor &query = call.inputs[kQuery];
  const Tensor &key = call.inputs[kKey];
  const Tensor &value = call.inputs[kValue];
  if (getColumns(query) != getColumns(key) || getRows(key) != getRows(value) ||
      getRows(query) != getRows(output) ||
      getColumns(value) != getColumns(output))
    return invalid("queries {}, keys {} and values {} do not give {}",
                   query.getShape(), key.getShape(), value.getShape(),
                   output.getShape());
  for (size_t index = kFirstMask; index < call.inputs.size(); ++index) {
    const Tensor &mask = call.inputs[index];
    if ((getRows(mask) != 1 && getRows(mask) != getRows(query)) ||
        (getColumns(mask) != 1 && getColumns(mask) != getRows(key)))
      return invalid("a mask of {} does not suit {} queries and {} keys",
                     mask.getShape(), getRows(query), getRows(key));
  }
  return {};
}

/// Partial sums let this vectorize without reassociation.
float dot(const float *lhs, const float *rhs, int64_t count) {
  constexpr int64_t kLanes = 8;
  float partials[kLanes] = {};
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes)
    for (int64_t lane = 0; lane < kLanes; ++lane)
      partials[lane] += lhs[i + lane] * rhs[i + lane];
  float sum = 0;
  for (; i < count; ++i)
    sum += lhs[i] * rhs[i];
  for (float partial : partials)
    sum += partial;
  return sum;
}

/// One row of the output.
class Query {
public:
  Query(const KernelCall &call, int64_t batch, int64_t row)
      : call(call), batch(batch), row(row) {}

  void attend() const {
    int64_t width = getColumns(call.outputs[0]);
    float *sums = getRow(call.outputs[0], row);
    std::fill_n(sums, width, 0.0f);
    float greatest = kHidden, total = 0;
    forEachPiece(getRows(call.inputs[kKey]), [&](int64_t first, int64_t count) {
      float weights[kRunLength];
      score({first, count}, weights);
      float previous = greatest;
      for (int64_t i = 0; i < count; ++i)
        greatest = getMaximum(greatest, weights[i]);
      float shift = greatest == kHidden ? 0 : greatest;
      float decay = exponential(previous - shift);
      total *= decay;
      for (int64_t column = 0; column < width; ++column)
        sums[column] *= decay;
      for (int64_t i = 0; i < count; ++i)
        weights[i] = exponential(weights[i] - shift);
      const float *values = getRow(call.inputs[kValue], first);
      for (int64_t i = 0; i < count; ++i, values += width) {
        total += weights[i];
        for (int64_t column = 0; column < width; ++column)
          sums[column] += weights[i] * values[column];
      }
    });
    // With no keys at all, the product is an empty sum.
    if (total == 0 && (call.ints[0] != 0 || getRows(call.inputs[kKey]) == 0))
      total = 1;
    for (int64_t column = 0; column < width; ++column)
      sums[column] /= total;
  }

private:
  /// Where a row of the matrix that goes with this batch starts.
  int64_t locate(const Tensor &tensor, int64_t position) const {
    Strides strides = getBroadcastStrides(tensor);
    int64_t offset = position * strides[tensor.rank - 2];
    int64_t rest = batch;
    for (size_t axis = tensor.rank - 2; axis-- > 0;) {
      offset += rest % call.outputs[0].extents[axis] * strides[axis];
      rest /= call.outputs[0].extents[axis];
    }
    return offset;
  }

  float *getRow(const Tensor &tensor, int64_t position) const {
    return getData<float>(tensor) + locate(tensor, position);
  }

  void score(Run keys, float *scores) const {
    int64_t depth = getColumns(call.inputs[kKey]);
    const float *query = getRow(call.inputs[kQuery], row);
    const float *key = getRow(call.inputs[kKey], keys.offset);
    for (int64_t i = 0; i < keys.count; ++i)
      scores[i] = dot(query, key + i * depth, depth) * call.floats[0];
    for (size_t index = kFirstMask; index < call.inputs.size(); ++index) {
      const Tensor &mask = call.inputs[index];
      int64_t step = getColumns(mask) == 1 ? 0 : 1;
      int64_t at = locate(mask, row) + keys.offset * step;
      for (int64_t i = 0; i < keys.count; ++i, at += step)
        if (mask.type == ElementType::F32)
          scores[i] += getData<float>(mask)[at];
        else if (getData<uint8_t>(mask)[at] == 0)
          scores[i] = call.floats[1];
    }
  }

  const KernelCall &call;
  int64_t batch;
  int64_t row;
};

Status runAttention(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};
  int64_t rows = getRows(output);
  for (int64_t row = 0, e = getElementCount(output) / getColumns(output);
       row < e; ++row)
    Query(call, row / rows, row % rows).attend();
  return {};
}

} // namespace

const runtime::Kernel kAttention = {"attention", checkAttention, runAttention};

} // namespace precast::kernels
