#include "test/runtime/TestTensor.h"

#include <numeric>

namespace precast::test {
namespace {

/// Of any element width, sometimes empty, and with one axis longer than a
/// block.
TestTensor makeInput(Random &random) {
  Ints shape =
      random.makeShape(random.between(1, 5), random.between(0, 9) != 0, 3);
  for (int repeat = 0; repeat < 2; ++repeat)
    shape[random.between(0, shape.size() - 1)] = random.pick({2, 19, 33});
  return random.makePlain(
      random.pick({Type::U8, Type::I16, Type::F32, Type::F64}), shape);
}

TEST(Transpose, MatchesANaiveReference) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    TestTensor x = makeInput(random);
    Ints permutation(x.shape.size()), shape;
    std::iota(permutation.begin(), permutation.end(), 0);
    for (size_t axis = 0; axis < permutation.size(); ++axis)
      std::swap(permutation[axis], permutation[random.between(0, axis)]);
    for (int64_t axis : permutation)
      shape.push_back(x.shape[axis]);
    TestTensor y = runKernel("transpose", {x}, {x.type, shape}, permutation);
    for (int64_t i = 0; i < y.count(); ++i) {
      Ints index = unflatten(i, shape), source = index;
      for (size_t axis = 0; axis < shape.size(); ++axis)
        source[permutation[axis]] = index[axis];
      ASSERT_EQ(y.get(i), x.get(flatten(source, x.shape))) << "seed " << seed;
    }
  }
}

TEST(Slice, MatchesANaiveReference) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    TestTensor x = makeInput(random);
    size_t rank = x.shape.size();
    Ints ints(2 * rank), shape(rank);
    for (size_t axis = 0; axis < rank; ++axis) {
      int64_t at = ints[axis] = random.between(0, x.shape[axis] / 2);
      int64_t step = ints[rank + axis] = random.pick({1, 1, 1, 2, -1, -3});
      for (; at >= 0 && at < x.shape[axis]; at += step)
        ++shape[axis];
    }
    TestTensor y = runKernel("slice", {x}, {x.type, shape}, ints);
    for (int64_t i = 0; i < y.count(); ++i) {
      Ints index = unflatten(i, shape);
      for (size_t axis = 0; axis < rank; ++axis)
        index[axis] = ints[axis] + index[axis] * ints[rank + axis];
      ASSERT_EQ(y.get(i), x.get(flatten(index, x.shape))) << "seed " << seed;
    }
  }
}

TEST(Pad, MatchesANaiveReference) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    TestTensor x = makeInput(random);
    size_t rank = x.shape.size();
    Ints pads = random.makeShape(2 * rank, 0, 1), shape = x.shape;
    for (size_t axis = 0; axis < rank; ++axis)
      shape[axis] += pads[axis] + pads[rank + axis];
    TestTensor y = runKernel("pad", {x}, {x.type, shape}, pads, {7});
    Values expected(y.count(), 7);
    for (int64_t i = 0; i < x.count(); ++i) {
      Ints index = unflatten(i, x.shape);
      for (size_t axis = 0; axis < rank; ++axis)
        index[axis] += pads[axis];
      expected[flatten(index, shape)] = x.get(i);
    }
    ASSERT_EQ(y.getValues(), expected) << "seed " << seed;
  }
}

TEST(Pad, QuantizesItsValue) {
  TestTensor x(Type::U8, {1, 2}, {1, 2});
  TestTensor y(Type::U8, {2, 2});
  EXPECT_EQ(runKernel("pad", {x.encoded({0.5}, {10})}, y.encoded({0.5}, {10}),
                      {1, 0, 0, 0}, {2})
                .getValues(),
            (Values{14, 14, 1, 2}));
  EXPECT_EQ(runKernel("pad", {x.encoded({1, 1}, {5, 9}, 1)},
                      y.encoded({1, 1}, {5, 9}, 1), {0, 0, 1, 0}, {0})
                .getValues(),
            (Values{1, 2, 5, 9}));
}

TEST(Concat, JoinsAlongEitherAxis) {
  TestTensor x = f32({2, 2}, {1, 2, 3, 4});
  EXPECT_EQ(runKernel("concat", {f32({2, 1}, {8, 9}), f32({2, 0}), x},
                      f32({2, 3}), {1})
                .getValues(),
            (Values{8, 1, 2, 9, 3, 4}));
  EXPECT_EQ(runKernel("concat", {x, f32({1, 2}, {8, 9})}, f32({3, 2}), {0})
                .getValues(),
            (Values{1, 2, 3, 4, 8, 9}));
}

TEST(Gather, CountsNegativeIndicesFromTheEnd) {
  TestTensor x = f32({5}, {1, 2, 3, 4, 5});
  EXPECT_EQ(
      runKernel("gather", {x, {Type::I64, {3}, {-1, -3, 0}}}, f32({3}), {0})
          .getValues(),
      (Values{5, 3, 1}));
  for (double index : {5, -6})
    EXPECT_TRUE(failsWith(
        tryKernel("gather", {x, {Type::I32, {}, {index}}}, f32({}), {0}),
        "out of range for an axis of 5"));
}

TEST(Gather, TakesRowsFromAMiddleAxis) {
  TestTensor x = f32({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_EQ(runKernel("gather", {x, {Type::I32, {1, 2}, {1, 0}}},
                      f32({2, 1, 2, 2}), {1})
                .getValues(),
            (Values{3, 4, 1, 2, 7, 8, 5, 6}));
}

TEST(Copy, NeedsOnlyEqualCounts) {
  TestTensor x = f32({2, 2}, {1, 2, 3, 4});
  EXPECT_EQ(runKernel("copy", {x}, f32({4})).getValues(), x.getValues());
  EXPECT_TRUE(succeeds(tryKernel("copy", {f32({0, 3})}, f32({0}))));
  EXPECT_TRUE(
      failsWith(tryKernel("copy", {x}, f32({5})), "number of elements"));
}

TEST(Movement, RefusesWhatWouldOverrunOrChangeMeaning) {
  TestTensor x = f32({2, 2});
  EXPECT_TRUE(failsWith(tryKernel("transpose", {x}, x, {1, 1}), "permutation"));
  EXPECT_TRUE(
      failsWith(tryKernel("slice", {x}, x, {1, 0, 1, 1}), "cannot take"));
  EXPECT_TRUE(failsWith(tryKernel("slice", {x}, x, {0, 0, 1, INT64_MIN}),
                        "cannot take"));
  EXPECT_TRUE(failsWith(tryKernel("pad", {x}, x, {-1, 0, 1, 0}, {0}), "pads"));
  EXPECT_TRUE(
      failsWith(tryKernel("concat", {x, x}, f32({3, 2}), {0}), "add up"));
  EXPECT_TRUE(failsWith(tryKernel("concat", {x}, x, {2}), "axis 2"));
  TestTensor u8(Type::U8, {2});
  EXPECT_TRUE(failsWith(tryKernel("concat", {u8.encoded({2.5}, {0})},
                                  u8.encoded({0.004}, {0}), {0}),
                        "share an encoding"));
}

TEST(Sizes, RefuseProductsThatWrap) {
  auto measure = [](Type type, const Ints &shape) {
    return runtime::getByteSize(type, shape);
  };
  EXPECT_EQ(measure(Type::F32, {}), 4u);
  EXPECT_EQ(measure(Type::I4, {3, 3}), 5u);
  EXPECT_EQ(measure(Type::F32, {3, 0}), 0u);
  EXPECT_FALSE(measure(Type::U8, {-1}));
  EXPECT_FALSE(measure(Type::U8, {int64_t(1) << 32, int64_t(1) << 32}));
  EXPECT_FALSE(measure(Type::F32, {(int64_t(1) << 62) + 1}));
  EXPECT_FALSE(measure(Type::U8, {0, INT64_MAX, INT64_MAX}));
}

} // namespace
} // namespace precast::test
