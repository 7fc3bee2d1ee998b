// Ops that put elements in order. They sort within their outputs, and so need
// no other memory.

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/LoopNest.h"

#include <algorithm>

namespace precast::kernels {
namespace {

/// NaN is greater than any number.
template <typename T>
bool isGreater(T lhs, T rhs) {
  if constexpr (std::is_floating_point_v<T>)
    if (__builtin_isnan(lhs))
      return !__builtin_isnan(rhs);
  return lhs > rhs;
}

/// Indices that lie `stride` apart. Of two that `isBefore` leaves equal, the
/// lower comes first.
template <typename Order>
class IndexHeap {
public:
  IndexHeap(int64_t *indices, int64_t count, int64_t stride, Order isBefore)
      : indices(indices), count(count), stride(stride), isBefore(isBefore) {
    for (int64_t place = count / 2; place-- > 0;)
      sink(place);
  }

  /// Takes `index` in place of the last in order, if it comes before that.
  void offer(int64_t index) {
    if (precedes(index, at(0))) {
      at(0) = index;
      sink(0);
    }
  }

  void sort() {
    while (--count > 0) {
      std::swap(at(0), at(count));
      sink(0);
    }
  }

private:
  int64_t &at(int64_t place) { return indices[place * stride]; }

  bool precedes(int64_t lhs, int64_t rhs) {
    return lhs < rhs ? !isBefore(rhs, lhs) : isBefore(lhs, rhs);
  }

  void sink(int64_t place) {
    for (int64_t child = 2 * place + 1; child < count; child = 2 * place + 1) {
      child += child + 1 < count && precedes(at(child), at(child + 1));
      if (!precedes(at(place), at(child)))
        return;
      std::swap(at(place), at(child));
      place = child;
    }
  }

  int64_t *indices;
  int64_t count, stride;
  Order isBefore;
};

/// Writes the first `count` of the indices below `extent`, in order.
template <typename Order>
void findFirst(int64_t extent, int64_t *first, int64_t count, int64_t stride,
               Order isBefore) {
  for (int64_t index = 0; index < count; ++index)
    first[index * stride] = index;
  IndexHeap heap(first, count, stride, isBefore);
  for (int64_t index = count; index < extent; ++index)
    heap.offer(index);
  heap.sort();
}

Status checkTopK(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, 2}));
  const Tensor &output = call.outputs[0];
  Tensor expected = call.inputs[0];
  int64_t axis = call.ints[0];
  PRECAST_RETURN_IF_ERROR(checkAxis(axis, expected));
  PRECAST_RETURN_IF_ERROR(checkPlainNumbers(expected, expected));
  PRECAST_RETURN_IF_ERROR(checkType("output", output, ElementType::I64));
  PRECAST_RETURN_IF_ERROR(checkRank("output", output, expected.rank));
  if (output.extents[axis] > expected.extents[axis])
    return invalid("cannot take {} of {} elements", output.extents[axis],
                   expected.extents[axis]);
  expected.extents[axis] = output.extents[axis];
  return checkShape("output", output, expected.getShape());
}

Status runTopK(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};
  AxisSplit split(call.inputs[0], call.ints[0]);
  int64_t count = output.extents[call.ints[0]], stride = split.inner;
  bool largest = call.ints[1] != 0;
  visitNumber(call.inputs[0].type, [&](auto element) {
    for (int64_t outer = 0; outer < split.outer; ++outer)
      for (int64_t inner = 0; inner < stride; ++inner) {
        const auto *line = getData<decltype(element)>(call.inputs[0]) +
                           outer * split.extent * stride + inner;
        findFirst(split.extent,
                  getData<int64_t>(output) + outer * count * stride + inner,
                  count, stride, [&](int64_t lhs, int64_t rhs) {
                    if (!largest)
                      std::swap(lhs, rhs);
                    return isGreater(line[lhs * stride], line[rhs * stride]);
                  });
      }
  });
  return {};
}

Status checkOrderRows(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {}));
  const Tensor &input = call.inputs[0];
  PRECAST_RETURN_IF_ERROR(checkRank("input", input, 2));
  PRECAST_RETURN_IF_ERROR(checkPlainNumbers(input, input));
  PRECAST_RETURN_IF_ERROR(
      checkType("output", call.outputs[0], ElementType::I64));
  return checkShape("output", call.outputs[0], input.getShape().slice(0, 1));
}

Status runOrderRows(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  int64_t rows = input.extents[0], width = input.extents[1];
  visitNumber(input.type, [&](auto element) {
    using T = decltype(element);
    auto getRow = [&](int64_t row) { return getData<T>(input) + row * width; };
    findFirst(rows, getData<int64_t>(call.outputs[0]), rows, 1,
              [&](int64_t lhs, int64_t rhs) {
                return std::lexicographical_compare(
                    getRow(lhs), getRow(lhs + 1), getRow(rhs), getRow(rhs + 1),
                    [](T first, T second) { return isGreater(second, first); });
              });
  });
  return {};
}

Status checkSuppressBoxes(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {5, 5}));
  const Tensor &scores = call.inputs[1];
  PRECAST_RETURN_IF_ERROR(checkRank("scores", scores, 3));
  PRECAST_RETURN_IF_ERROR(checkReal("scores", scores));
  PRECAST_RETURN_IF_ERROR(checkReal("boxes", call.inputs[0]));
  const int64_t corners[] = {scores.extents[0], scores.extents[2], 4};
  PRECAST_RETURN_IF_ERROR(checkShape("boxes", call.inputs[0], {corners, 3}));
  PRECAST_RETURN_IF_ERROR(checkType("limit", call.inputs[2], ElementType::I64));
  PRECAST_RETURN_IF_ERROR(checkRank("limit", call.inputs[2], 0));
  for (const Tensor &threshold : call.inputs.slice(3, 2)) {
    PRECAST_RETURN_IF_ERROR(checkReal("threshold", threshold));
    PRECAST_RETURN_IF_ERROR(checkRank("threshold", threshold, 0));
  }
  PRECAST_RETURN_IF_ERROR(
      checkType("output", call.outputs[0], ElementType::I64));
  return checkShape("output", call.outputs[0], scores.getShape());
}

/// The area that two boxes share, over that which they cover.
float measureOverlap(const float *lhs, const float *rhs) {
  float shared = 1, lhsArea = 1, rhsArea = 1;
  for (int axis = 0; axis < 2; ++axis) {
    auto [lhsLow, lhsHigh] = std::minmax(lhs[axis], lhs[axis + 2]);
    auto [rhsLow, rhsHigh] = std::minmax(rhs[axis], rhs[axis + 2]);
    shared *=
        std::max(std::min(lhsHigh, rhsHigh) - std::max(lhsLow, rhsLow), 0.0f);
    lhsArea *= lhsHigh - lhsLow;
    rhsArea *= rhsHigh - rhsLow;
  }
  return shared > 0 ? shared / (lhsArea + rhsArea - shared) : 0;
}

Status runSuppressBoxes(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  int64_t limit = *getData<int64_t>(call.inputs[2]);
  float maxOverlap = *getData<float>(call.inputs[3]);
  float minScore = *getData<float>(call.inputs[4]);
  int64_t count = output.extents[2];
  for (int64_t row = 0; row * count < getElementCount(output); ++row) {
    const float *scores = getData<float>(call.inputs[1]) + row * count;
    const float *boxes =
        getData<float>(call.inputs[0]) + row / output.extents[1] * count * 4;
    int64_t *list = getData<int64_t>(output) + row * count;
    int64_t candidates = 0, kept = 0;
    for (int64_t box = 0; box < count; ++box)
      if (scores[box] > minScore)
        list[candidates++] = box;
    IndexHeap(list, candidates, 1, [&](int64_t lhs, int64_t rhs) {
      return scores[lhs] > scores[rhs];
    }).sort();
    for (int64_t next = 0; next < candidates && kept < limit; ++next)
      if (std::none_of(list, list + kept, [&](int64_t better) {
            return measureOverlap(boxes + 4 * list[next], boxes + 4 * better) >
                   maxOverlap;
          }))
        list[kept++] = list[next];
    std::fill(list + kept, list + count, -1);
  }
  return {};
}

} // namespace

const runtime::Kernel kTopK = {"top_k", checkTopK, runTopK};
const runtime::Kernel kOrderRows = {"order_rows", checkOrderRows, runOrderRows};
const runtime::Kernel kSuppressBoxes = {"suppress_boxes", checkSuppressBoxes,
                                        runSuppressBoxes};

} // namespace precast::kernels
