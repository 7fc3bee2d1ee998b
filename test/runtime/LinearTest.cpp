// Convolution, matmul, pooling and reductions.

#include "test/runtime/TestTensor.h"

#include <numeric>

namespace precast::test {
namespace {

Ints join(std::initializer_list<Ints> parts) {
  Ints joined;
  for (const Ints &part : parts)
    joined.insert(joined.end(), part.begin(), part.end());
  return joined;
}

/// A random window, over extents that hold it at least once.
struct Geometry {
  Geometry(Random &random, bool mayOverhang) {
    for (int64_t axis = 0, count = random.between(1, 3); axis < count; ++axis) {
      sizes.push_back(random.between(1, 3));
      strides.push_back(random.between(1, 3));
      dilations.push_back(random.between(1, 2));
      int64_t span = (sizes[axis] - 1) * dilations[axis] + 1;
      before.push_back(random.between(0, 2));
      after.push_back(random.between(0, 2));
      int64_t pads = before[axis] + after[axis];
      input.push_back(std::max<int64_t>(span - pads, 1) +
                      random.between(0, 8 / count));
      output.push_back((input[axis] + pads - span) / strides[axis] + 1 +
                       (mayOverhang && random.flip()));
    }
  }

  Ints getAttributes() const {
    return join({strides, dilations, before, after});
  }
  int64_t countTaps() const { return runtime::getElementCount(sizes); }

  /// Moves `index` from the output to the input under a tap. Returns whether
  /// that is on the input, and whether it is within the padded input.
  std::pair<bool, bool> moveToTap(Ints &index, int64_t tap) const {
    Ints offsets = unflatten(tap, sizes);
    bool isInside = true, isPadded = true;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      int64_t &at = index[axis + 1];
      at = at * strides[axis] + offsets[axis] * dilations[axis] - before[axis];
      isInside &= at >= 0 && at < input[axis];
      isPadded &= at < input[axis] + after[axis];
    }
    return {isInside, isPadded};
  }

  Ints sizes, strides, dilations, before, after, input, output;
};

void maybeAddBias(Random &random, std::vector<TestTensor> &inputs,
                  int64_t channels) {
  if (random.flip())
    return;
  TestTensor bias(inputs[0].scales.empty() ? Type::F32 : Type::I32, {channels});
  for (int64_t i = 0; i < channels; ++i)
    bias.set(i, random.between(-5000, 5000));
  inputs.push_back(bias);
}

double finishSum(double sum, const std::vector<TestTensor> &inputs,
                 const TestTensor &output, int64_t channel) {
  sum += inputs.size() == 3 ? inputs[2].get(channel) : 0;
  return output.toStored(
      float(sum) *
      (inputs[0].getScale() * inputs[1].getScale(channel) / output.getScale()));
}

TEST(Conv, GivesWorkedValues) {
  TestTensor x = f32({1, 3, 3, 1}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  TestTensor filter = f32({2, 2, 1, 1}, {1, 10, 100, 1000});
  EXPECT_EQ(runKernel("conv", {x, filter, f32({1}, {0.5})}, f32({1, 2, 2, 1}),
                      {1, 2, 2, 1, 1, 1, 1, 0, 0})
                .getValues(),
            (Values{1000.5, 3200.5, 7040.5, 9865.5}));
}

TEST(Conv, MatchesANaiveReference) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Geometry window(random, false);
    bool isQuantized = random.flip();
    bool isDepthwise = seed % 4 == 0;
    int64_t groups =
        isDepthwise ? random.pick({3, 131}) : random.pick({1, 1, 2});
    int64_t inputs = isDepthwise ? 1 : random.pick({0, 1, 3, 11});
    int64_t outputs = isDepthwise ? 1 : random.pick({1, 2, 35});
    int64_t batch = random.pick({0, 1, 1, 1, 2});
    Ints filterShape = join({window.sizes, {inputs, groups * outputs}});
    std::vector<TestTensor> operands = {
        random.make(isQuantized,
                    join({{batch}, window.input, {groups * inputs}}), 2),
        random.make(isQuantized, filterShape, 2,
                    random.flip() ? -1 : int32_t(filterShape.size() - 1))};
    maybeAddBias(random, operands, groups * outputs);
    TestTensor y = runKernel(
        "conv", operands,
        random.make(isQuantized,
                    join({{batch}, window.output, {groups * outputs}}), 40),
        join({{groups}, window.getAttributes()}));

    for (int64_t i = 0; i < y.count(); ++i) {
      int64_t channel = i % (groups * outputs);
      double sum = 0;
      for (int64_t tap = 0; tap < window.countTaps(); ++tap) {
        Ints index = unflatten(i, y.shape);
        if (!window.moveToTap(index, tap).first)
          continue;
        for (int64_t k = 0; k < inputs; ++k) {
          index.back() = channel / outputs * inputs + k;
          sum += operands[0].getCentered(flatten(index, operands[0].shape)) *
                 operands[1].getCentered(
                     (tap * inputs + k) * groups * outputs + channel, channel);
        }
      }
      ASSERT_EQ(y.get(i), finishSum(sum, operands, y, channel))
          << "seed " << seed;
    }
  }
}

TEST(Conv, RefusesInconsistentCalls) {
  TestTensor x = f32({1, 5, 4});
  TestTensor filter = f32({3, 4, 2});
  auto attempt = [&](const Ints &shape, const Ints &ints) {
    return tryKernel("conv", {x, filter}, f32(shape), ints);
  };
  EXPECT_TRUE(failsWith(attempt({1, 4, 2}, {1, 1, 1, 0, 0}),
                        "must have shape [1, 3, 2], found [1, 4, 2]"));
  EXPECT_TRUE(failsWith(attempt({1, 3, 2}, {2, 1, 1, 0, 0}), "in 2 groups"));
  EXPECT_TRUE(failsWith(attempt({1, 3, 2}, {1, 0, 1, 0, 0}), "strides"));
  EXPECT_TRUE(failsWith(attempt({1, 3, 2}, {1, 1, 1, INT64_MAX, 0}), "pads"));
}

TEST(MatMul, MatchesANaiveReference) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    bool isQuantized = random.flip();
    bool flipLhs = random.flip(), flipRhs = random.flip();
    int64_t m = random.pick({1, 5, 18}), n = random.pick({1, 7, 34});
    int64_t k = random.pick({0, 1, 9, 70}), batch = random.between(1, 2);
    Ints lhsShape = {batch, 1, flipLhs ? k : m, flipLhs ? m : k};
    Ints rhsShape = {random.flip() ? batch : 1, 2, flipRhs ? n : k,
                     flipRhs ? k : n};
    int32_t axis = random.flip() ? -1 : (flipRhs ? 2 : 3);
    std::vector<TestTensor> operands = {
        random.make(isQuantized, lhsShape, 2),
        random.make(isQuantized, rhsShape, 2, axis)};
    maybeAddBias(random, operands, n);
    TestTensor y = runKernel("matmul", operands,
                             random.make(isQuantized, {batch, 2, m, n}, 40),
                             {flipLhs, flipRhs});
    for (int64_t i = 0; i < y.count(); ++i) {
      Ints left = unflatten(i, y.shape), right = left;
      if (flipLhs)
        std::swap(left[2], left[3]);
      if (flipRhs)
        std::swap(right[2], right[3]);
      double sum = 0;
      for (int64_t depth = 0; depth < k; ++depth) {
        left[flipLhs ? 2 : 3] = right[flipRhs ? 3 : 2] = depth;
        sum += operands[0].getCentered(flatten(left, lhsShape)) *
               operands[1].getCentered(flatten(right, rhsShape), i % n);
      }
      ASSERT_EQ(y.get(i), finishSum(sum, operands, y, i % n))
          << "seed " << seed;
    }
  }
}

TEST(MatMul, SumsNeitherSaturateAt16BitsNorWrapAt32) {
  for (int64_t depth : {2, 70000}) {
    TestTensor lhs(Type::U8, {1, depth}, Values(depth, 255));
    TestTensor rhs(Type::I8, {depth, 1}, Values(depth, 127));
    TestTensor y = TestTensor(Type::U16, {1, 1}).encoded({float(depth)}, {0});
    EXPECT_EQ(runKernel("matmul",
                        {lhs.encoded({1}, {0}), rhs.encoded({1}, {0})}, y,
                        {0, 0})
                  .get(0),
              255 * 127);
  }
}

TEST(Pool, AnAverageCountsPaddingButNotOverhang) {
  Values values(16);
  std::iota(values.begin(), values.end(), 1);
  TestTensor y =
      runKernel("avg_pool", {f32({1, 4, 4, 1}, values)}, f32({1, 3, 3, 1}),
                {1, 3, 3, 2, 2, 1, 1, 1, 1, 1, 1});
  const Values expected = {1.556, 3.333, 2, 6.333, 11, 6, 4.5, 7.5, 4};
  for (int64_t i = 0; i < y.count(); ++i)
    EXPECT_NEAR(y.get(i), expected[i], 1e-3);
}

TEST(Pool, AMaximumIgnoresItsOwnPaddingButNotThatOfAPad) {
  TestTensor x = f32({1, 2, 1}, {-3, -5});
  EXPECT_EQ(
      runKernel("max_pool", {x}, f32({1, 3, 1}), {2, 1, 1, 1, 1}).getValues(),
      (Values{-3, -3, -5}));
  TestTensor padded =
      runKernel("pad", {x}, f32({1, 4, 1}), {0, 1, 0, 0, 1, 0}, {0});
  EXPECT_EQ(runKernel("max_pool", {padded}, f32({1, 3, 1}), {2, 1, 1, 0, 0})
                .getValues(),
            (Values{0, -3, 0}));
}

TEST(Pool, AMaximumPropagatesNan) {
  TestTensor y = runKernel("max_pool", {f32({1, 3, 1}, {1, kNan, 2})},
                           f32({1, 2, 1}), {2, 1, 1, 0, 0});
  EXPECT_TRUE(std::isnan(y.get(0)) && std::isnan(y.get(1)));
}

double finishMean(double sum, int64_t count, const TestTensor &x,
                  const TestTensor &y) {
  if (count == 0)
    return y.toStored(0);
  if (y.scales.empty())
    return float(sum / count);
  return y.toStored(float(sum) * (x.getScale() / y.getScale() / float(count)));
}

TEST(Pool, MatchesANaiveReference) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Geometry window(random, true);
    bool isQuantized = random.flip(), countPads = random.flip();
    int64_t channels = random.pick({1, 3, 3, 130});
    TestTensor x =
        random.make(isQuantized, join({{2}, window.input, {channels}}), 2);
    Ints shape = join({{2}, window.output, {channels}});
    Ints ints = join({window.sizes, window.getAttributes()});
    TestTensor maxima = runKernel(
        "max_pool", {x},
        TestTensor(x.type, shape).encoded(x.scales, x.zeroPoints), ints);
    TestTensor means =
        runKernel("avg_pool", {x}, random.make(isQuantized, shape, 3),
                  join({{countPads}, ints}));
    for (int64_t i = 0; i < means.count(); ++i) {
      double sum = 0, greatest = -HUGE_VAL;
      int64_t count = 0;
      for (int64_t tap = 0; tap < window.countTaps(); ++tap) {
        Ints index = unflatten(i, shape);
        auto [isInside, isPadded] = window.moveToTap(index, tap);
        count += countPads ? isPadded : isInside;
        if (!isInside)
          continue;
        sum += x.getCentered(flatten(index, x.shape));
        greatest = std::max(greatest, x.getCentered(flatten(index, x.shape)));
      }
      ASSERT_EQ(maxima.get(i), maxima.toStored(greatest)) << "seed " << seed;
      ASSERT_EQ(means.get(i), finishMean(sum, count, x, means))
          << "seed " << seed;
    }
  }
}

TEST(ReduceMean, MatchesANaiveReference) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    bool isQuantized = random.flip();
    Ints shape = random.makeShape(random.between(1, 4), seed % 10 != 0, 4);
    shape[random.between(0, shape.size() - 1)] *= random.pick({1, 45});
    Ints axes, kept = shape;
    int64_t count = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (random.flip())
        continue;
      axes.push_back(axis);
      count *= std::exchange(kept[axis], 1);
    }
    TestTensor x = random.make(isQuantized, shape, 2);
    TestTensor y =
        runKernel("reduce_mean", {x}, random.make(isQuantized, kept, 3), axes);
    Values sums(y.count());
    for (int64_t i = 0; i < x.count(); ++i)
      sums[flatten(unflatten(i, shape), kept)] += x.getCentered(i);
    for (int64_t i = 0; i < y.count(); ++i)
      ASSERT_EQ(y.get(i), finishMean(sums[i], count, x, y)) << "seed " << seed;
  }
}

TEST(Softmax, NormalizesAlongOneAxis) {
  TestTensor x = Random(0).makePlain(Type::F32, {2, 140, 3});
  for (int64_t axis = 0; axis < 3; ++axis) {
    TestTensor y = runKernel("softmax", {x}, x, {axis});
    Ints kept = x.shape;
    kept[axis] = 1;
    Values sums(x.count());
    auto getLine = [&](int64_t i) {
      return flatten(unflatten(i, x.shape), kept);
    };
    for (int64_t i = 0; i < x.count(); ++i)
      sums[getLine(i)] += std::exp(x.get(i));
    for (int64_t i = 0; i < x.count(); ++i)
      ASSERT_FLOAT_EQ(y.get(i), std::exp(x.get(i)) / sums[getLine(i)]);
  }
}

TEST(Softmax, SurvivesMasksAndLargeValues) {
  TestTensor x = f32({4}, {1000, -kInfinity, 1000, -3e38});
  EXPECT_EQ(runKernel("softmax", {x}, x, {0}).getValues(),
            (Values{0.5, 0, 0.5, 0}));
}

} // namespace
} // namespace precast::test
