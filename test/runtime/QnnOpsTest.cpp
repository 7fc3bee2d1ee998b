// The simulator's ops. Expected values are worked out from their definitions,
// or are the examples of ONNX's operator pages where a test says so.

#include "test/runtime/QnnOneOp.h"

#include <numeric>

namespace precast::test {
namespace {

using namespace std::string_literals;

TestTensor countUp(const Ints &shape) {
  Values values(runtime::getElementCount(shape));
  std::iota(values.begin(), values.end(), 0);
  return f32(shape, values);
}

testing::AssertionResult isNear(const Values &actual, const Values &expected,
                                double tolerance = 1e-5) {
  bool isClose = actual.size() == expected.size();
  for (size_t index = 0; isClose && index < actual.size(); ++index)
    isClose = std::abs(actual[index] - expected[index]) <= tolerance;
  if (isClose)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << testing::PrintToString(actual) << " is not "
         << testing::PrintToString(expected);
}

TEST(QnnOps, PadAmountPairsTheSidesOfEachAxis) {
  // One row on top and one column on the right, under a window that copies.
  EXPECT_EQ(runOp("Conv2d", {f32({1, 1, 2, 1}, {1, 2}), f32({1, 1, 1, 1}, {1})},
                  {1, 2, 3, 1},
                  {{"stride", QnnList{1, 1}},
                   {"dilation", QnnList{1, 1}},
                   {"pad_amount", QnnList{1, 0, 0, 1}},
                   {"group", 1}}),
            (Values{0, 0, 0, 1, 2, 0}));
}

TEST(QnnOps, DepthWiseKeepsChannelsApart) {
  EXPECT_EQ(runOp("DepthWiseConv2d",
                  {f32({1, 1, 3, 2}, {1, 2, 3, 4, 5, 6}),
                   f32({1, 2, 1, 2}, {1, 10, 100, 1000})},
                  {1, 1, 1, 2},
                  {{"stride", QnnList{1, 1}},
                   {"dilation", QnnList{1, 2}},
                   {"pad_amount", QnnList{0, 0, 0, 0}}}),
            (Values{501, 6020}));
}

TEST(QnnOps, FullyConnectedTakesWeightsAsOutByIn) {
  std::vector<TestTensor> inputs = {f32({2, 1, 2}, {1, 2, 3, 4}),
                                    f32({3, 2}, {1, 0, 0, 1, 1, 1})};
  Values expected = {1, 2, 3, 3, 4, 7};
  EXPECT_EQ(runOp("FullyConnected", inputs, {2, 1, 3}, {{"keep_dims", true}}),
            expected);
  EXPECT_EQ(runOp("FullyConnected", inputs, {2, 3}, {{"keep_dims", false}}),
            expected);
  EXPECT_TRUE(failsWith(tryOp({"FullyConnected", {}, {}, {{"keep_dims", true}}},
                              inputs, {f32({1, 1, 3})}),
                        "must have shape [2, 1, 3]"));
}

TEST(QnnOps, MatMulTransposesEitherInput) {
  std::vector<TestTensor> inputs = {f32({2, 2}, {1, 2, 3, 4}),
                                    f32({2, 2}, {1, 10, 0, 0})};
  EXPECT_EQ(runOp("MatMul", inputs, {2, 2},
                  {{"transpose_in0", true}, {"transpose_in1", false}}),
            (Values{1, 10, 2, 20}));
  EXPECT_EQ(runOp("MatMul", inputs, {2, 2},
                  {{"transpose_in0", false}, {"transpose_in1", true}}),
            (Values{21, 0, 43, 0}));
}

TEST(QnnOps, AverageMayCountPadding) {
  auto average = [](bool countPads) {
    return runOp("PoolAvg2d", {f32({1, 1, 3, 1}, {2, 4, 6})}, {1, 1, 2, 1},
                 {{"filter_size", QnnList{1, 2}},
                  {"stride", QnnList{1, 2}},
                  {"pad_amount", QnnList{0, 0, 1, 0}},
                  {"rounding_mode", "FLOOR"s},
                  {"count_pad_for_edges", countPads}});
  };
  EXPECT_EQ(average(true), (Values{1, 5}));
  EXPECT_EQ(average(false), (Values{2, 5}));
}

TEST(QnnOps, ReduceMeanMayDropItsAxes) {
  TestTensor input = f32({2, 2}, {1, 2, 5, 8});
  EXPECT_EQ(runOp("ReduceMean", {input}, {2},
                  {{"axes", QnnList{0}}, {"keep_dims", false}}),
            (Values{3, 5}));
  EXPECT_EQ(runOp("ReduceMean", {input}, {1},
                  {{"axes", QnnList{0, 1}}, {"keep_dims", false}}),
            (Values{4}));
}

TEST(QnnOps, StridedSliceHasARowForEachAxis) {
  EXPECT_EQ(runOp("StridedSlice", {f32({2, 3}, {1, 2, 3, 4, 5, 6})}, {1, 2},
                  {{"ranges", QnnList{1, 2, 1, 2, -1, -2}}}),
            (Values{6, 4}));
}

TEST(QnnOps, RefusesWhatItWouldGetWrong) {
  auto tryUnary = [](const QnnNode &node) {
    return tryOp(node, {f32({2}, {0, 0})}, {f32({2})});
  };
  EXPECT_TRUE(failsWith(tryUnary({"Lstm", {}, {}}), "no op Lstm in qti.aisw"));
  EXPECT_TRUE(failsWith(tryUnary({"Relu", {}, {}, {}, "other"}),
                        "no op Relu in other"));
  EXPECT_TRUE(failsWith(tryUnary({"Relu", {}, {}, {{"slope", 0.5f}}}),
                        "knows 0 parameters of this op, found 1"));
  EXPECT_TRUE(failsWith(
      tryUnary({"ReluMinMax", {}, {}, {{"min_value", 0}, {"max_value", 6.0f}}}),
      "\"min_value\" is missing or invalid"));
  EXPECT_TRUE(failsWith(
      tryUnary({"ElementWiseNeuron",
                {},
                {},
                {{"operation", "ELU"s}, {"alpha", 1.0f}, {"beta", 0.0f}}}),
      "\"operation\" is missing or invalid"));
  EXPECT_TRUE(
      failsWith(tryUnary({"Transpose", {}, {}, {{"perm", QnnList(99)}}}),
                "\"perm\" is missing or invalid"));
}

TEST(QnnOps, FunctionsAreThoseOfTheCLibrary) {
  const std::pair<const char *, double (*)(double)> functions[] = {
      {"ElementWiseAbs", std::fabs},
      {"ElementWiseCeil", std::ceil},
      {"ElementWiseCos", std::cos},
      {"ElementWiseExp", std::exp},
      {"ElementWiseFloor", std::floor},
      {"ElementWiseSin", std::sin},
      {"ElementWiseRound", std::nearbyint},
      {"ElementWiseNeg", [](double x) { return -x; }},
      {"Gelu",
       [](double x) { return x * (1 + std::erf(x / std::sqrt(2))) / 2; }}};
  for (auto [type, function] : functions) {
    Values values = {-2.5, -0.75, 0, 0.5, 1.5};
    TestTensor input = f32({5}, values);
    std::transform(values.begin(), values.end(), values.begin(), function);
    EXPECT_TRUE(isNear(runOp(type, {input}, {5}), values)) << type;
  }
  TestTensor positive = f32({2}, {0.25, 16});
  EXPECT_EQ(runOp("ElementWiseRsqrt", {positive}, {2}), (Values{2, 0.25}));
  EXPECT_TRUE(isNear(runOp("ElementWiseLog", {positive}, {2}),
                     {std::log(0.25), std::log(16)}));
  EXPECT_EQ(runOp("ElementWisePower", {positive, f32({1}, {1.5})}, {2}),
            (Values{0.125, 64}));
  EXPECT_EQ(
      runOp("Prelu", {f32({2, 2}, {-4, -4, 3, 0}), f32({2}, {0.5, 2})}, {2, 2}),
      (Values{-2, -8, 3, 0}));
}

TEST(QnnOps, IntegersStayExact) {
  constexpr double kOdd = (1 << 24) + 1;
  TestTensor input = i32({2}, {kOdd, -7});
  EXPECT_EQ(runInto("ElementWiseAdd", {input, i32({1}, {2})}, input),
            (Values{kOdd + 2, -5}));
  EXPECT_EQ(runInto("ElementWiseNeg", {input}, input), (Values{-kOdd, 7}));
  EXPECT_EQ(runInto("ElementWiseAbs", {input}, input), (Values{kOdd, 7}));
  Parameters all = {{"axes", QnnList{0}}, {"keep_dims", false}};
  EXPECT_EQ(runInto("ReduceSum", {input}, i32({1}), all), (Values{kOdd - 7}));
  EXPECT_EQ(runInto("ReduceMean", {i32({2}, {INT32_MAX, INT32_MAX - 3})},
                    i32({1}), all),
            (Values{INT32_MAX - 2}));
  EXPECT_EQ(runInto("Cast", {input}, {Type::I64, {2}}), (Values{kOdd, -7}));
  EXPECT_EQ(runInto("Cast", {f32({3}, {-1.75, 0, 2.5})}, i32({3})),
            (Values{-1, 0, 2}));
  EXPECT_EQ(runInto("Cast", {i32({3}, {256, 0, -1})}, bools({3})),
            (Values{1, 0, 1}));
}

TEST(QnnOps, ComparisonsAndLogicBroadcast) {
  Tensors numbers = {i32({3}, {1, 2, 3}), i32({1}, {2})};
  EXPECT_EQ(runInto("ElementWiseEqual", numbers, bools({3})),
            (Values{0, 1, 0}));
  EXPECT_EQ(runInto("ElementWiseLess", numbers, bools({3})), (Values{1, 0, 0}));
  EXPECT_EQ(runInto("ElementWiseLessEqual", numbers, bools({3})),
            (Values{1, 1, 0}));
  EXPECT_EQ(runInto("ElementWiseGreater", numbers, bools({3})),
            (Values{0, 0, 1}));
  // Any byte but zero is true.
  Tensors flags = {bools({2, 1}, {0, 2}), bools({1, 2}, {0, 1})};
  EXPECT_EQ(runInto("ElementWiseAnd", flags, bools({2, 2})),
            (Values{0, 0, 0, 1}));
  EXPECT_EQ(runInto("ElementWiseOr", flags, bools({2, 2})),
            (Values{0, 1, 1, 1}));
  EXPECT_EQ(runInto("ElementWiseXor", flags, bools({2, 2})),
            (Values{0, 1, 1, 0}));
  EXPECT_EQ(runInto("ElementWiseEqual", flags, bools({2, 2})),
            (Values{1, 0, 0, 1}));
  EXPECT_EQ(runInto("ElementWiseNot", {flags[0]}, bools({2, 1})),
            (Values{1, 0}));
  EXPECT_EQ(runOp("ElementWiseSelect",
                  {flags[0], f32({1, 2}, {1, 2}), f32({1, 1}, {9})}, {2, 2}),
            (Values{9, 9, 1, 2}));
}

TEST(QnnOps, SoftmaxScalesByBeta) {
  Parameters parameters = {{"axis", 0}, {"beta", 2.0f}};
  EXPECT_TRUE(
      isNear(runOp("Softmax", {f32({2}, {0, std::log(3)})}, {2}, parameters),
             {0.1, 0.9}));
  EXPECT_TRUE(isNear(
      runOp("LogSoftmax", {f32({3}, {0, std::log(3), -500})}, {3}, parameters),
      {std::log(0.1), std::log(0.9), -1000 - std::log(10)}, 1e-3));
}

TEST(QnnOps, NormsDifferInWhatTheyAverage) {
  TestTensor scale = f32({2}, {1, 10}), bias = f32({2}, {0, 100});
  Parameters last = {{"epsilon", 0.0f}, {"axes", QnnList{0}}};
  EXPECT_EQ(runOp("LayerNorm", {f32({2}, {1, 7}), scale, bias}, {2}, last),
            (Values{-1, 110}));
  EXPECT_TRUE(isNear(runOp("RmsNorm", {f32({2}, {1, 7}), scale}, {2}, last),
                     {0.2, 14}));
  // The channels are {1, 7} and {-7, -1}: means 4 and -4, and variance 9.
  TestTensor image = f32({1, 2, 1, 2}, {1, -7, 7, -1});
  EXPECT_TRUE(isNear(runOp("InstanceNorm", {image, scale, bias}, image.shape,
                           {{"epsilon", 7.0f}}),
                     {-0.75, 92.5, 0.75, 107.5}));
  EXPECT_TRUE(isNear(runOp("GroupNorm", {image, scale, bias}, image.shape,
                           {{"epsilon", 0.0f}, {"group", 1}}),
                     {0.2, 86, 1.4, 98}));
  EXPECT_EQ(runOp("Batchnorm", {image, scale, bias}, image.shape),
            (Values{1, 30, 7, 90}));
  EXPECT_TRUE(
      failsWith(tryOp({"LayerNorm", {}, {}, last}, {image, scale}, {image}),
                "only the last axis"));
}

TEST(QnnOps, RankingPrefersTheFirstOfEquals) {
  TestTensor input = f32({2, 3}, {4, 9, 9, 5, 1, 5});
  Parameters rows = {{"axes", QnnList{1}}, {"keep_dims", true}};
  EXPECT_EQ(runOp("ReduceMax", {input}, {2, 1}, rows), (Values{9, 5}));
  EXPECT_EQ(runOp("ReduceMin", {input}, {2, 1}, rows), (Values{4, 1}));
  EXPECT_EQ(
      runInto("Argmax", {input}, i32({2}), {{"axis", 1}, {"keep_dims", false}}),
      (Values{1, 0}));
  EXPECT_EQ(runInto("Argmin", {input}, i32({1, 3}),
                    {{"axis", 0}, {"keep_dims", true}}),
            (Values{0, 1, 1}));
  Tensors best = {f32({2, 2}), i32({2, 2})};
  ASSERT_TRUE(succeeds(
      tryOp({"TopK", {}, {}, {{"k", 2}, {"largest", false}}}, {input}, best)));
  EXPECT_EQ(best[0].getValues(), (Values{4, 9, 1, 5}));
  EXPECT_EQ(best[1].getValues(), (Values{0, 1, 1, 0}));
}

TEST(QnnOps, IndicesAreNeverNegative) {
  TestTensor input = f32({2, 2}, {1, 2, 3, 4});
  EXPECT_EQ(runOp("Gather", {input, i32({1, 3}, {1, 0, 1})}, {2, 1, 3},
                  {{"axis", 1}}),
            (Values{2, 1, 2, 4, 3, 4}));
  // ONNX's example.
  EXPECT_EQ(runOp("GatherElements", {input, i32({2, 2}, {0, 0, 1, 0})}, {2, 2},
                  {{"axis", 1}}),
            (Values{1, 1, 4, 3}));
  for (double index : {-1, 2}) {
    for (const char *type : {"Gather", "GatherElements"})
      EXPECT_TRUE(failsWith(tryOp({type, {}, {}, {{"axis", 0}}},
                                  {f32({2}), i32({1}, {index})}, {f32({1})}),
                            "is out of range for an axis of 2"));
    EXPECT_TRUE(
        failsWith(tryOp({"ScatterNd", {}, {}, {{"reduction", "NONE"s}}},
                        {input, i32({1, 2}, {0, index}), f32({1})}, {input}),
                  "is out of range for an axis of 2"));
  }
}

TEST(QnnOps, ScatterNdUpdatesSlices) {
  // ONNX's example.
  EXPECT_EQ(runOp("ScatterNd",
                  {f32({8}, {1, 2, 3, 4, 5, 6, 7, 8}),
                   i32({4, 1}, {4, 3, 1, 7}), f32({4}, {9, 10, 11, 12})},
                  {8}, {{"reduction", "NONE"s}}),
            (Values{1, 11, 3, 10, 9, 6, 7, 12}));
  Tensors twice = {f32({2, 2}, {1, 2, 3, 4}), i32({2, 1}, {1, 1}),
                   f32({2, 2}, {2, 3, 10, 10})};
  EXPECT_EQ(runOp("ScatterNd", twice, {2, 2}, {{"reduction", "ADD"s}}),
            (Values{1, 2, 15, 17}));
  EXPECT_EQ(runOp("ScatterNd", twice, {2, 2}, {{"reduction", "MUL"s}}),
            (Values{1, 2, 60, 120}));
}

TEST(QnnOps, JoinsAndCuts) {
  EXPECT_EQ(runOp("Pack", {f32({2}, {1, 2}), f32({2}, {3, 4})}, {2, 2},
                  {{"axis", 1}}),
            (Values{1, 3, 2, 4}));
  EXPECT_EQ(
      runOp("Tile", {countUp({2, 2})}, {4, 4}, {{"multiples", QnnList{2, 2}}}),
      (Values{0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3}));
  Tensors parts = {f32({2}), f32({2})};
  ASSERT_TRUE(succeeds(
      tryOp({"UnPack", {}, {}, {{"axis", 1}}}, {countUp({2, 2})}, parts)));
  EXPECT_EQ(parts[0].getValues(), (Values{0, 2}));
  EXPECT_EQ(parts[1].getValues(), (Values{1, 3}));
  parts = {f32({2, 1}), f32({2, 2})};
  QnnNode split = {"Split", {}, {}, {{"axis", 1}, {"split_index", QnnList{1}}}};
  ASSERT_TRUE(succeeds(tryOp(split, {countUp({2, 3})}, parts)));
  EXPECT_EQ(parts[0].getValues(), (Values{0, 3}));
  EXPECT_EQ(parts[1].getValues(), (Values{1, 2, 4, 5}));
  EXPECT_TRUE(failsWith(tryOp(split, {countUp({2, 3})}, {parts[0]}),
                        "expected 2 outputs"));
}

TEST(QnnOps, StridedSliceObeysItsMasks) {
  TestTensor input = countUp({2, 3});
  EXPECT_EQ(runOp("StridedSlice", {input}, {1, 3},
                  {{"ranges", QnnList{1, 1, 1, 0, 0, -1}},
                   {"begin_mask", 2},
                   {"end_mask", 3}}),
            (Values{5, 4, 3}));
  EXPECT_EQ(runOp("StridedSlice", {input}, {2, 1, 1},
                  {{"ranges", QnnList{0, 2, 1, 1, 0, 1}},
                   {"shrink_axes", 2},
                   {"new_axes_mask", 6}}),
            (Values{1, 4}));
  EXPECT_TRUE(failsWith(
      tryOp({"StridedSlice", {}, {}, {{"ranges", QnnList{0, 2, 1, 0, 3, 1}}}},
            {input}, {f32({2, 2})}),
      "must have shape [2, 3]"));
}

TEST(QnnOps, PadHasFourSchemes) {
  auto describePad = [](const char *scheme, int32_t before) {
    return Parameters{{"scheme", std::string(scheme)},
                      {"pad_amount", QnnList{before, 2}},
                      {"pad_constant_value", 9.0f}};
  };
  auto pad = [&](const char *scheme) {
    return runOp("Pad", {f32({3}, {1, 2, 3})}, {7}, describePad(scheme, 2));
  };
  EXPECT_EQ(pad("CONSTANT"), (Values{9, 9, 1, 2, 3, 9, 9}));
  EXPECT_EQ(pad("EDGE"), (Values{1, 1, 1, 2, 3, 3, 3}));
  EXPECT_EQ(pad("MIRROR_REFLECT"), (Values{3, 2, 1, 2, 3, 2, 1}));
  EXPECT_EQ(pad("MIRROR_SYMMETRIC"), (Values{2, 1, 1, 2, 3, 3, 2}));
  EXPECT_TRUE(failsWith(tryOp({"Pad", {}, {}, describePad("MIRROR_REFLECT", 3)},
                              {f32({3})}, {f32({8})}),
                        "cannot pad an axis of 3 by 3"));
}

TEST(QnnOps, ResizeHasThreeWaysToSample) {
  auto resize = [](const char *type, const TestTensor &image, const Ints &shape,
                   bool corners, bool half) {
    return runOp(type, {image}, shape,
                 {{"align_corners", corners}, {"half_pixel_centers", half}});
  };
  // ONNX's examples of upsampling.
  TestTensor square = f32({1, 2, 2, 1}, {1, 2, 3, 4});
  EXPECT_EQ(resize("ResizeBilinear", square, {1, 4, 4, 1}, false, true),
            (Values{1, 1.25, 1.75, 2, 1.5, 1.75, 2.25, 2.5, 2.5, 2.75, 3.25,
                    3.5, 3, 3.25, 3.75, 4}));
  TestTensor row = f32({1, 1, 3, 1}, {0, 6, 12});
  EXPECT_EQ(resize("ResizeBilinear", row, {1, 1, 5, 1}, true, false),
            (Values{0, 3, 6, 9, 12}));
  EXPECT_EQ(resize("ResizeBilinear", row, {1, 1, 4, 1}, false, false),
            (Values{0, 4.5, 9, 12}));
  // The positions are i * 3/4, i / 2, and (i + 1/2) * 3/4 from the left edge.
  EXPECT_EQ(resize("ResizeNearestNeighbor", row, {1, 1, 4, 1}, false, false),
            (Values{0, 0, 6, 12}));
  EXPECT_EQ(resize("ResizeNearestNeighbor", row, {1, 1, 5, 1}, true, false),
            (Values{0, 6, 6, 12, 12}));
  EXPECT_EQ(resize("ResizeNearestNeighbor", row, {1, 1, 4, 1}, false, true),
            (Values{0, 6, 6, 12}));
}

TEST(QnnOps, DepthAndSpaceAreInverses) {
  TestTensor deep = countUp({2, 1, 2, 12}), wide = f32({2, 2, 6, 2});
  for (bool isDcr : {true, false}) {
    for (int64_t offset = 0; offset < wide.count(); ++offset) {
      Ints at = unflatten(offset, wide.shape);
      int64_t within = at[1] % 2 * 3 + at[2] % 3;
      wide.set(offset, deep.get(flatten(
                           {at[0], at[1] / 2, at[2] / 3,
                            isDcr ? within * 2 + at[3] : at[3] * 6 + within},
                           deep.shape)));
    }
    Parameters parameters = {{"block_size", QnnList{2, 3}},
                             {"mode", isDcr ? "DCR"s : "CRD"s}};
    EXPECT_EQ(runOp("DepthToSpace", {deep}, wide.shape, parameters),
              wide.getValues());
    EXPECT_EQ(runOp("SpaceToDepth", {wide}, deep.shape, parameters),
              deep.getValues());
  }
}

TEST(QnnOps, TransposeConv2dScattersEachPixel) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    bool isQuantized = random.flip();
    int32_t groups = random.between(1, 2);
    Ints group = random.makeShape(2, 1, 2), window = random.makeShape(2, 3, 4);
    TestTensor input = random.make(
        isQuantized, {2, random.between(1, 3), 2, groups * group[0]}, 4);
    TestTensor weights = random.make(
        isQuantized, {window[0], window[1], group[0], groups * group[1]}, 1, 3);
    QnnList stride, extra, pads;
    Ints shape = {2, 0, 0, weights.shape[3]};
    for (int axis = 0; axis < 2; ++axis) {
      stride.push_back(random.between(1, 3));
      extra.push_back(random.between(0, stride[axis] - 1));
      pads.insert(pads.end(), {int32_t(random.between(0, 1)),
                               int32_t(random.between(0, 1))});
      shape[axis + 1] = (input.shape[axis + 1] - 1) * stride[axis] +
                        window[axis] + extra[axis] - pads[2 * axis] -
                        pads[2 * axis + 1];
    }
    TestTensor output = random.make(isQuantized, shape, 16);

    Values sums(output.count());
    for (int64_t from = 0; from < input.count(); ++from)
      for (int64_t tap = 0; tap < weights.count(); ++tap) {
        Ints pixel = unflatten(from, input.shape),
             at = unflatten(tap, weights.shape);
        int64_t y = pixel[1] * stride[0] + at[0] - pads[0],
                x = pixel[2] * stride[1] + at[1] - pads[2];
        if (pixel[3] == at[3] / group[1] * group[0] + at[2] && y >= 0 &&
            y < shape[1] && x >= 0 && x < shape[2])
          sums[flatten({pixel[0], y, x, at[3]}, shape)] +=
              input.getCentered(from) * weights.getCentered(tap, at[3]);
      }
    for (size_t index = 0; index < sums.size(); ++index)
      sums[index] = output.toStored(
          float(sums[index]) *
          (input.getScale() * weights.getScale(index % shape[3]) /
           output.getScale()));
    EXPECT_EQ(runInto("TransposeConv2d", {input, weights}, output,
                      {{"stride", stride},
                       {"pad_amount", pads},
                       {"output_padding", extra},
                       {"group", groups}}),
              sums);
  }
}

TEST(QnnOps, ComparesAndSelectsRealValues) {
  TestTensor coarse = TestTensor(Type::U8, {2}, {12, 13}).encoded({0.5f}, {10});
  TestTensor fine = TestTensor(Type::U16, {2}, {4, 7}).encoded({0.25f}, {0});
  EXPECT_EQ(runInto("ElementWiseEqual", {coarse, fine}, bools({2})),
            (Values{1, 0}));
  EXPECT_EQ(
      runInto("ElementWiseSelect", {bools({2}, {0, 1}), coarse, fine}, fine),
      (Values{4, 6}));
}

} // namespace
} // namespace precast::test
