#include "test/runtime/TestTensor.h"

#include <cstring>

namespace precast::test {
namespace {

float applyByName(const std::string &op, float lhs, float rhs) {
  if (op == "add" || op == "sub")
    return op == "add" ? lhs + rhs : lhs - rhs;
  if (op == "mul" || op == "div")
    return op == "mul" ? lhs * rhs : lhs / rhs;
  return op == "max" ? std::max(lhs, rhs) : std::min(lhs, rhs);
}

TEST(Binary, MatchesTheSpecificationUnderBroadcasting) {
  for (uint32_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    std::string op = random.pick({"add", "sub", "mul", "div", "max", "min"});
    bool isQuantized = random.flip();
    Ints shape = random.makeShape(random.between(0, 4), seed % 10 != 0, 4);
    if (!shape.empty() && random.flip())
      shape.back() = 150;
    Ints shapes[] = {shape, shape};
    for (size_t axis = 0; axis < shape.size(); ++axis)
      if (random.flip())
        shapes[random.flip()][axis] = 1;
    TestTensor lhs = random.make(isQuantized, shapes[0], 2);
    TestTensor rhs = random.make(isQuantized, shapes[1], 3);
    TestTensor output =
        runKernel(op.c_str(), {lhs, rhs}, random.make(isQuantized, shape, 8));

    float sa = lhs.getScale(), sb = rhs.getScale(), sy = output.getScale();
    for (int64_t i = 0; i < output.count(); ++i) {
      float a = lhs.getCentered(flatten(unflatten(i, shape), lhs.shape));
      float b = rhs.getCentered(flatten(unflatten(i, shape), rhs.shape));
      float expected = applyByName(op, a * sa, b * sb) / sy;
      if (op == "add" || op == "sub")
        expected = applyByName(op, a * (sa / sy), b * (sb / sy));
      if (op == "mul" && isQuantized)
        expected = float(int64_t(a) * int64_t(b)) * (sa * sb / sy);
      if (std::isnan(expected))
        continue;
      ASSERT_EQ(output.get(i), output.toStored(expected)) << "seed " << seed;
    }
  }
}

TEST(Binary, IntegersWrapAndTruncate) {
  auto apply = [](const char *op, Type type, double lhs, double rhs) {
    return runKernel(op, {{type, {}, {lhs}}, {type, {}, {rhs}}}, {type, {}})
        .get(0);
  };
  EXPECT_EQ(apply("add", Type::I32, INT32_MAX, 1), INT32_MIN);
  EXPECT_EQ(apply("sub", Type::U8, 3, 5), 254);
  EXPECT_EQ(apply("mul", Type::U16, 65535, 65535), 1);
  EXPECT_EQ(apply("div", Type::I8, -7, 2), -3);
  EXPECT_EQ(apply("div", Type::I64, -0x1p63, -1), -0x1p63);
  EXPECT_EQ(apply("div", Type::U8, 254, 255), 0);
  EXPECT_EQ(apply("div", Type::F64, 1, 3), 1.0 / 3);
  TestTensor zero(Type::I32, {}, {0});
  EXPECT_TRUE(
      failsWith(tryKernel("div", {zero, zero}, zero), "divided by zero"));
}

TEST(Binary, MaxAndMinPropagateNan) {
  for (const char *op : {"max", "min"}) {
    TestTensor output =
        runKernel(op, {f32({2}, {kNan, 1}), f32({2}, {1, kNan})}, f32({2}));
    EXPECT_TRUE(std::isnan(output.get(0)) && std::isnan(output.get(1))) << op;
  }
}

TEST(Binary, RefusesOperandsThatDoNotMatch) {
  TestTensor x = f32({2});
  EXPECT_TRUE(
      failsWith(tryKernel("add", {x}, x), "expected 2 inputs, found 1"));
  EXPECT_TRUE(failsWith(tryKernel("add", {x, f32({3})}, x),
                        "[2] and [3] do not broadcast to [2]"));
  EXPECT_TRUE(failsWith(tryKernel("add", {x, {Type::I32, {2}}}, x),
                        "must be float32, found int32"));
  TestTensor u8(Type::U8, {2});
  TestTensor good = u8.encoded({1}, {0});
  EXPECT_TRUE(failsWith(tryKernel("add", {good, u8.encoded({0}, {0})}, good),
                        "not positive"));
  EXPECT_TRUE(failsWith(tryKernel("add", {good, u8.encoded({1}, {256})}, good),
                        "zero point 256"));
  EXPECT_TRUE(
      failsWith(tryKernel("add", {good, u8.encoded({1, 1}, {0, 0}, 0)}, good),
                "along axis 0"));
}

TEST(Unary, GivesWorkedValues) {
  TestTensor x = f32({4}, {-4, -1.5, 0, 9});
  EXPECT_EQ(runKernel("clamp", {x}, x, {}, {-2, 6}).getValues(),
            (Values{-2, -1.5, 0, 6}));
  EXPECT_EQ(runKernel("hard_sigmoid", {x}, x, {}, {0.25, 0.5}).getValues(),
            (Values{0, 0.125, 0.5, 1}));
  EXPECT_EQ(runKernel("hard_swish", {x}, x).getValues(),
            (Values{0, -0.375, 0, 9}));
  EXPECT_EQ(runKernel("sqrt", {f32({2}, {9, 0.25})}, f32({2})).getValues(),
            (Values{3, 0.5}));
  TestTensor ints(Type::I64, {2}, {-5, 0x1p62});
  EXPECT_EQ(runKernel("clamp", {ints}, ints, {}, {0, kInfinity}).getValues(),
            (Values{0, 0x1p62}));
}

TEST(Unary, QuantizedOpsGoThroughRealValues) {
  TestTensor x =
      TestTensor(Type::U8, {4}, {0, 10, 18, 255}).encoded({0.5}, {10});
  EXPECT_EQ(runKernel("clamp", {x}, x, {}, {0, 6}).getValues(),
            (Values{10, 10, 18, 22}));
  TestTensor unit = x.encoded({1.0f / 256}, {0});
  EXPECT_EQ(runKernel("sigmoid", {x}, unit).getValues(),
            (Values{2, 128, 251, 255}));
}

double measureWorstUlps(const char *op, double (*reference)(double)) {
  Values points;
  for (int step = -24000; step < 4000; ++step) {
    points.push_back(std::exp2(step / 600.0));
    points.push_back(-points.back());
  }
  TestTensor x = f32({int64_t(points.size())}, points);
  TestTensor y = runKernel(op, {x}, x);
  double worst = 0;
  for (int64_t i = 0; i < x.count(); ++i) {
    double expected = reference(x.get(i));
    double ulp = std::ldexp(1, std::max(std::ilogb(expected), -126) - 23);
    worst = std::max(worst, std::abs(y.get(i) - expected) / ulp);
  }
  return worst;
}

TEST(Unary, SigmoidAndTanhAreAccurateEverywhere) {
  EXPECT_LT(measureWorstUlps("sigmoid",
                             [](double x) { return 1 / (1 + std::exp(-x)); }),
            2.5);
  EXPECT_LT(measureWorstUlps("tanh", [](double x) { return std::tanh(x); }),
            2.5);
  TestTensor x = f32({3}, {-kInfinity, kInfinity, kNan});
  for (auto [op, lowest] : {std::pair("sigmoid", 0), std::pair("tanh", -1)}) {
    TestTensor y = runKernel(op, {x}, x);
    EXPECT_EQ(y.get(0), lowest);
    EXPECT_EQ(y.get(1), 1);
    EXPECT_TRUE(std::isnan(y.get(2)));
  }
}

TEST(Quantize, RoundsHalfToEvenAndSaturates) {
  TestTensor x = f32({7}, {0.25, 0.75, 1.25, -0.75, 1e9, -kInfinity, kNan});
  EXPECT_EQ(
      runKernel("quantize", {x}, TestTensor(Type::I8, {7}).encoded({0.5}, {1}))
          .getValues(),
      (Values{1, 3, 3, -1, 127, -128, -128}));
}

TEST(Quantize, BiasesUseAllOfInt32AndDoNotWrap) {
  TestTensor bias = f32({5}, {5, -4.5, 2.5, 3.5, 5e7});
  TestTensor stored =
      runKernel("quantize", {bias},
                TestTensor(Type::I32, {5})
                    .encoded({4e-10, 4e-10, 1, 1, 3}, {0, 0, 0, 0, 0}, 0));
  EXPECT_EQ(stored.getValues(), (Values{INT32_MAX, INT32_MIN, 2, 4, 16666667}));
  EXPECT_EQ(runKernel("dequantize", {stored}, bias).get(3), 4);
}

TEST(Quantize, FollowsAnyAxis) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    Ints shape = random.makeShape(3, 1, 9);
    int32_t axis = random.between(-1, 2);
    TestTensor x = random.makePlain(Type::F32, shape);
    TestTensor stored =
        runKernel("quantize", {x}, random.makeQuantized(shape, 6, axis));
    TestTensor back = runKernel("dequantize", {stored}, x);
    TestTensor again =
        runKernel("quantize", {stored}, random.makeQuantized(shape, 6));
    for (int64_t i = 0; i < x.count(); ++i) {
      int64_t channel = axis < 0 ? 0 : unflatten(i, shape)[axis];
      float scale = stored.getScale(channel);
      TestTensor single = TestTensor(stored.type, {})
                              .encoded({scale}, {stored.zeroPoints[channel]});
      float centered = stored.getCentered(i, channel);
      ASSERT_EQ(stored.get(i), single.toStored(float(x.get(i)) / scale));
      ASSERT_EQ(back.get(i), centered * scale);
      ASSERT_EQ(again.get(i),
                again.toStored(centered * (scale / again.getScale())));
    }
  }
}

TestTensor cast(const TestTensor &input, Type type) {
  return runKernel("cast", {input}, {type, input.shape});
}

TEST(Cast, TruncatesAndSaturatesFloats) {
  TestTensor x = f32({5}, {-1.9, 2.9, 1e30, -kInfinity, kNan});
  EXPECT_EQ(cast(x, Type::I8).getValues(), (Values{-1, 2, 127, -128, 0}));
  EXPECT_EQ(cast(x, Type::U32).getValues(), (Values{0, 2, UINT32_MAX, 0, 0}));
  EXPECT_EQ(cast(x, Type::I64).at<int64_t>(2), INT64_MAX);
  EXPECT_EQ(cast({Type::I32, {2}, {-1, 300}}, Type::U8).getValues(),
            (Values{255, 44}));
  EXPECT_EQ(cast(f32({3}, {0, 0.5, -2}), Type::Bool).bytes, (Bytes{0, 1, 1}));
}

TEST(Cast, KnowsTheBitsOfShortFloats) {
  TestTensor x = f32({5}, {1, -2.5, 65504, 65520, 0x1p-24});
  TestTensor half = cast(x, Type::F16);
  const uint16_t expected[] = {0x3c00, 0xc100, 0x7bff, 0x7c00, 0x0001};
  EXPECT_EQ(std::memcmp(half.bytes.data(), expected, sizeof(expected)), 0);
  EXPECT_EQ(cast(x, Type::BF16).at<uint16_t>(1), 0xc020);
  for (Type type : {Type::F16, Type::BF16})
    EXPECT_TRUE(
        std::isnan(cast(cast(f32({}, {kNan}), type), Type::F32).get(0)));
}

TEST(Cast, RoundsEveryShortFloatToNearestEven) {
  for (auto [type, finite] :
       {std::pair(Type::F16, 0x7c00), std::pair(Type::BF16, 0x7f80)}) {
    TestTensor all(type, {finite});
    for (int bits = 0; bits < finite; ++bits)
      all.at<uint16_t>(bits) = bits;
    TestTensor wide = cast(all, Type::F64);
    EXPECT_EQ(cast(cast(all, Type::F32), type).bytes, all.bytes);

    TestTensor probes(Type::F64, {finite - 1, 3});
    for (int bits = 0; bits + 1 < finite; ++bits) {
      double tie = (wide.get(bits) + wide.get(bits + 1)) / 2;
      probes.set(3 * bits, std::nextafter(tie, 0));
      probes.set(3 * bits + 1, tie);
      probes.set(3 * bits + 2, std::nextafter(tie, HUGE_VAL));
    }
    TestTensor rounded = cast(probes, type);
    for (int bits = 0; bits + 1 < finite; ++bits) {
      ASSERT_EQ(rounded.at<uint16_t>(3 * bits), bits);
      ASSERT_EQ(rounded.at<uint16_t>(3 * bits + 1), bits + bits % 2);
      ASSERT_EQ(rounded.at<uint16_t>(3 * bits + 2), bits + 1);
    }
  }
}

} // namespace
} // namespace precast::test
