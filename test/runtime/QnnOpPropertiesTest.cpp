// What holds for all of the simulator's ops, on seeded random tensors.

#include "test/runtime/QnnOneOp.h"

namespace precast::test {
namespace {

using namespace std::string_literals;

/// One use of an op on float32, but for any inputs that are given whole.
struct Sample {
  QnnNode node;
  std::vector<Ints> inputs;
  Ints output;
  Tensors integers = {};
};

std::vector<Sample> listSamples() {
  Ints image = {1, 2, 3, 4}, channels = {4};
  Parameters last = {{"epsilon", 1e-3f}, {"axes", QnnList{3}}};
  Parameters rows = {{"axes", QnnList{1, 2}}, {"keep_dims", false}};
  Parameters resize = {{"align_corners", false}, {"half_pixel_centers", true}};
  Parameters softmax = {{"axis", 3}, {"beta", 0.5f}};
  std::vector<Sample> samples = {
      {{"ElementWisePower", {}, {}}, {image, {1, 1, 1, 4}}, image},
      {{"Prelu", {}, {}}, {image, channels}, image},
      {{"Softmax", {}, {}, softmax}, {image}, image},
      {{"LogSoftmax", {}, {}, softmax}, {image}, image},
      {{"LayerNorm", {}, {}, last}, {image, channels, channels}, image},
      {{"RmsNorm", {}, {}, last}, {image, channels}, image},
      {{"GroupNorm", {}, {}, {{"epsilon", 1e-3f}, {"group", 2}}},
       {image, channels, channels},
       image},
      {{"InstanceNorm", {}, {}, {{"epsilon", 1e-3f}}},
       {image, channels, channels},
       image},
      {{"Batchnorm", {}, {}}, {image, channels, channels}, image},
      {{"ReduceSum", {}, {}, rows}, {image}, {1, 4}},
      {{"ReduceMax", {}, {}, rows}, {image}, {1, 4}},
      {{"ReduceMin", {}, {}, rows}, {image}, {1, 4}},
      {{"ResizeBilinear", {}, {}, resize}, {image}, {1, 3, 5, 4}},
      {{"ResizeNearestNeighbor", {}, {}, resize}, {image}, {1, 3, 5, 4}},
      {{"DepthToSpace",
        {},
        {},
        {{"block_size", QnnList{2, 2}}, {"mode", "CRD"s}}},
       {image},
       {1, 4, 6, 1}},
      {{"Reshape", {}, {}}, {image}, {24}},
      {{"Concat", {}, {}, {{"axis", 0}}}, {image, image}, {2, 2, 3, 4}},
      {{"Pack", {}, {}, {{"axis", 1}}}, {channels, channels}, {4, 2}},
      {{"Tile", {}, {}, {{"multiples", QnnList{1, 2, 1, 2}}}},
       {image},
       {1, 4, 3, 8}},
      {{"StridedSlice",
        {},
        {},
        {{"ranges", QnnList{3, 0, -2}}, {"end_mask", 1}}},
       {channels},
       {2}},
      {{"Pad", {}, {}, {{"scheme", "EDGE"s}, {"pad_amount", QnnList{1, 2}}}},
       {channels},
       {7}},
      {{"PoolMax2d",
        {},
        {},
        {{"filter_size", QnnList{2, 2}},
         {"stride", QnnList{1, 1}},
         {"pad_amount", QnnList{0, 0, 0, 0}},
         {"rounding_mode", "FLOOR"s}}},
       {image},
       {1, 1, 2, 4}},
      {{"Gather", {}, {}, {{"axis", 2}}},
       {image},
       {1, 2, 2, 4},
       {i32({2}, {2, 0})}},
      {{"ScatterNd", {}, {}, {{"reduction", "ADD"s}}},
       {image, {2, 3, 4}},
       image,
       {i32({2, 2}, {0, 1, 0, 1})}},
  };
  for (const char *name : {"Abs", "Ceil", "Cos", "Exp", "Floor", "Log", "Neg",
                           "Round", "Rsqrt", "Sin"})
    samples.push_back({{"ElementWise"s + name, {}, {}}, {image}, image});
  samples.push_back({{"Gelu", {}, {}}, {image}, image});
  return samples;
}

/// Indices are the second input.
Tensors makeInputs(Random &random, const Sample &sample) {
  Tensors inputs;
  for (const Ints &shape : sample.inputs)
    inputs.push_back(random.makeQuantized(shape, 4));
  inputs.insert(inputs.begin() + 1, sample.integers.begin(),
                sample.integers.end());
  return inputs;
}

TEST(QnnOps, FixedPointIsTheFloatOpBetweenConversions) {
  Random random(2);
  for (const Sample &sample : listSamples())
    for (int trial = 0; trial < 8; ++trial) {
      Tensors inputs = makeInputs(random, sample), reals;
      std::transform(inputs.begin(), inputs.end(), std::back_inserter(reals),
                     dequantize);
      TestTensor output = random.makeQuantized(sample.output, 8);
      Values expected =
          runOp(sample.node.type, reals, sample.output, sample.node.parameters);
      for (double &value : expected)
        value = output.toStored(
            std::isnan(value) ? -kInfinity : float(value) / output.getScale());
      EXPECT_EQ(
          runInto(sample.node.type, inputs, output, sample.node.parameters),
          expected)
          << sample.node.type;
    }
}

/// Each graph is a sample with some extents, types or parameters changed. A
/// sanitizer makes this a test of every access.
TEST(QnnOps, AreSafeWithAnyShapesAndParameters) {
  Random random(3);
  std::vector<Sample> samples = listSamples();
  samples.push_back({{"TransposeConv2d",
                      {},
                      {},
                      {{"stride", QnnList{2, 1}},
                       {"pad_amount", QnnList{0, 0, 0, 0}},
                       {"output_padding", QnnList{0, 0}},
                       {"group", 1}}},
                     {{1, 2, 2, 2}, {1, 1, 2, 3}, {3}},
                     {1, 3, 2, 3}});
  samples.push_back({{"FullyConnected", {}, {}, {{"keep_dims", true}}},
                     {{2, 3}, {4, 3}, {4}},
                     {2, 4}});
  samples.push_back(
      {{"Split", {}, {}, {{"axis", 0}, {"split_index", QnnList{}}}},
       {{2}},
       {2}});
  samples.push_back({{"UnPack", {}, {}, {{"axis", 0}}}, {{1, 2}}, {2}});
  samples.push_back({{"Argmax", {}, {}, {{"axis", 0}, {"keep_dims", true}}},
                     {{3, 2}},
                     {1, 2}});
  auto disturb = [&](int32_t &value) {
    if (random.between(0, 3) == 0)
      value = random.pick<int32_t>({INT32_MIN, -1, 0, 1, 2, 3, 9, INT32_MAX});
  };
  int runs = 0, refusals = 0;
  for (const Sample &sample : samples)
    for (int trial = 0; trial < 100; ++trial) {
      Tensors tensors = makeInputs(random, sample);
      tensors.push_back(random.makeQuantized(sample.output, 8));
      TestTensor &victim = tensors[random.between(0, tensors.size() - 1)];
      if (random.flip())
        victim =
            random.makeQuantized(random.makeShape(random.between(1, 8), 1, 2),
                                 1, random.between(-1, 0));
      else if (random.flip())
        victim = random.makePlain(random.pick({Type::Bool, Type::I32, Type::I64,
                                               Type::F16, Type::F32}),
                                  victim.shape);
      QnnNode node = sample.node;
      for (auto &[name, value] : node.parameters) {
        if (auto *integer = std::get_if<int32_t>(&value))
          disturb(*integer);
        if (auto *list = std::get_if<QnnList>(&value))
          std::for_each(list->begin(), list->end(), disturb);
      }
      Tensors inputs(tensors.begin(), tensors.end() - 1);
      ++(tryOp(node, inputs, {tensors.back()}).ok() ? runs : refusals);
      for (size_t index = 0; index < inputs.size(); ++index)
        ASSERT_EQ(inputs[index].bytes, tensors[index].bytes) << node.type;
    }
  EXPECT_GT(runs, 400);
  EXPECT_GT(refusals, 400);
}

} // namespace
} // namespace precast::test
