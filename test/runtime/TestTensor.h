#ifndef PRECAST_TEST_RUNTIME_TESTTENSOR_H
#define PRECAST_TEST_RUNTIME_TESTTENSOR_H

#include "runtime/kernels/Elements.h"
#include "runtime/kernels/Kernels.h"
#include "test/runtime/Support.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace precast::test {

using Type = runtime::ElementType;
using Ints = std::vector<int64_t>;
using Values = std::vector<double>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// Owns exactly its own bytes, so that a sanitizer sees any overrun.
struct TestTensor {
  TestTensor(Type type, Ints extents, const Values &values = {})
      : type(type), shape(std::move(extents)),
        bytes(runtime::getByteSize(type, shape).value_or(0), 0xcd) {
    for (size_t index = 0; index < values.size(); ++index)
      set(index, values[index]);
  }

  TestTensor encoded(std::vector<float> newScales,
                     std::vector<int32_t> newZeroPoints,
                     int32_t newAxis = -1) const {
    TestTensor result = *this;
    result.scales = std::move(newScales);
    result.zeroPoints = std::move(newZeroPoints);
    result.axis = newAxis;
    return result;
  }

  int64_t count() const { return runtime::getElementCount(shape); }

  template <typename T>
  T &at(int64_t index) {
    return reinterpret_cast<T *>(bytes.data())[index];
  }

  void set(int64_t index, double value) {
    kernels::visitNumber(type, [&](auto element) {
      at<decltype(element)>(index) = static_cast<decltype(element)>(value);
    });
  }

  double get(int64_t index) const {
    double value = 0;
    kernels::visitNumber(type, [&](auto element) {
      value = reinterpret_cast<const decltype(element) *>(bytes.data())[index];
    });
    return value;
  }

  Values getValues() const {
    Values values(count());
    for (int64_t index = 0; index < count(); ++index)
      values[index] = get(index);
    return values;
  }

  float getScale(int64_t channel = 0) const {
    return scales.empty() ? 1 : scales[axis < 0 ? 0 : channel];
  }

  double getCentered(int64_t index, int64_t channel = 0) const {
    return get(index) -
           (scales.empty() ? 0 : zeroPoints[axis < 0 ? 0 : channel]);
  }

  /// Rounding and saturation, by other means than the kernels use.
  double toStored(float centered) const {
    if (scales.empty())
      return centered;
    double size = std::ldexp(1, getInfo(type).bits);
    double lowest = type == Type::I8 || type == Type::I16 ? -size / 2 : 0;
    return std::clamp(std::nearbyint(double(centered)) + zeroPoints[0], lowest,
                      lowest + size - 1);
  }

  runtime::Tensor view() const {
    runtime::Tensor tensor;
    tensor.type = type;
    tensor.rank = shape.size();
    std::copy(shape.begin(), shape.end(), tensor.extents);
    tensor.quantization = {scales, zeroPoints, axis};
    tensor.data = const_cast<uint8_t *>(bytes.data());
    return tensor;
  }

  Type type;
  Ints shape;
  Bytes bytes;
  std::vector<float> scales;
  std::vector<int32_t> zeroPoints;
  int32_t axis = -1;
};

inline TestTensor f32(Ints shape, const Values &values = {}) {
  return {Type::F32, std::move(shape), values};
}

/// Checks the call and runs it. The result is in `output`'s bytes.
inline runtime::Status tryKernel(const char *name,
                                 const std::vector<TestTensor> &inputs,
                                 const TestTensor &output,
                                 const Ints &ints = {},
                                 const std::vector<float> &floats = {}) {
  std::vector<runtime::Tensor> views;
  views.reserve(inputs.size());
  for (const TestTensor &input : inputs)
    views.push_back(input.view());
  runtime::Tensor result = output.view();
  runtime::KernelCall call = {views, {&result, 1}, ints, floats, {}, {}};
  const runtime::Kernel *kernel = kernels::findKernel(name);
  PRECAST_RETURN_IF_ERROR(kernel->check(call));
  return kernel->run(call);
}

inline TestTensor runKernel(const char *name,
                            const std::vector<TestTensor> &inputs,
                            TestTensor output, const Ints &ints = {},
                            const std::vector<float> &floats = {}) {
  EXPECT_TRUE(succeeds(tryKernel(name, inputs, output, ints, floats))) << name;
  return output;
}

inline Ints unflatten(int64_t offset, const Ints &shape) {
  Ints index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; offset /= shape[axis])
    index[axis] = offset % shape[axis];
  return index;
}

/// Axes of extent 1 broadcast.
inline int64_t flatten(const Ints &index, const Ints &shape) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    offset = offset * shape[axis] + (shape[axis] == 1 ? 0 : index[axis]);
  return offset;
}

class Random {
public:
  explicit Random(uint32_t seed) : engine(seed) {}

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine() % (high - low + 1));
  }

  bool flip() { return between(0, 1) != 0; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }

  Ints makeShape(int64_t rank, int64_t low, int64_t high) {
    Ints shape(rank);
    for (int64_t &extent : shape)
      extent = between(low, high);
    return shape;
  }

  /// Floats are small multiples of 1/8, so that sums are exact in any order.
  TestTensor makePlain(Type type, const Ints &shape) {
    TestTensor tensor(type, shape);
    for (uint8_t &byte : tensor.bytes)
      byte = engine();
    for (int64_t i = 0; kernels::isFloat(type) && i < tensor.count(); ++i)
      tensor.set(i, between(-16, 16) / 8.0);
    return tensor;
  }

  /// Of any narrow type and zero point, with values spanning about `range`.
  TestTensor makeQuantized(const Ints &shape, float range, int32_t axis = -1) {
    Type type = pick({Type::U8, Type::I8, Type::U8, Type::U16, Type::I16});
    TestTensor tensor = makePlain(type, shape);
    auto [lowest, highest] = kernels::getStoredRange(type);
    tensor.axis = axis;
    for (int64_t i = 0; i < (axis < 0 ? 1 : shape[axis]); ++i) {
      tensor.scales.push_back(range * between(50, 150) / 100 /
                              (highest - lowest));
      tensor.zeroPoints.push_back(between(lowest, highest));
    }
    return tensor;
  }

  TestTensor make(bool isQuantized, const Ints &shape, float range,
                  int32_t axis = -1) {
    return isQuantized ? makeQuantized(shape, range, axis)
                       : makePlain(Type::F32, shape);
  }

private:
  std::mt19937 engine;
};

} // namespace precast::test

#endif // PRECAST_TEST_RUNTIME_TESTTENSOR_H
