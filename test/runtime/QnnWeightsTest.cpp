// How the simulator decodes each encoding of weights and biases.

#include "test/runtime/QnnOneOp.h"

#include <functional>

namespace precast::test {
namespace {

/// [1, 2, 3, 4] in 16 bits, times the transpose of weights of [2, 4].
Values multiply(const TestTensor &stored,
                const std::function<void(QnnTensor &)> &encode,
                const Tensors &bias = {}) {
  Tensors inputs = {
      TestTensor(Type::U16, {1, 4}, {11, 12, 13, 14}).encoded({1}, {10}),
      stored};
  inputs.insert(inputs.end(), bias.begin(), bias.end());
  Tensors outputs = {TestTensor(Type::U16, {1, 2}).encoded({0.25f}, {30000})};
  inputs[1] = stored.encoded({1}, {0});
  QnnGraph graph = describeOp(
      {"FullyConnected", {}, {}, {{"keep_dims", false}}}, inputs, outputs);
  inputs[1] = stored;
  encode(graph.tensors[1]);
  EXPECT_TRUE(succeeds(simulate(graph.serialize(), inputs, outputs)));
  return dequantize(outputs[0]).getValues();
}

TEST(QnnWeights, MayBePackedOrHaveABitWidth) {
  // Both hold [[1, -2, 7, -8], [0, 0, 0, -1]].
  TestTensor packed(Type::I4, {2, 4}),
      masked(Type::I8, {2, 4}, {1, 14, 7, 8, 0, 0x70, 0, 15});
  packed.bytes = {0xe1, 0x87, 0x00, 0xf0};
  EXPECT_EQ(multiply(packed, [](QnnTensor &) {}), (Values{-14, -4}));
  EXPECT_EQ(multiply(masked, [](QnnTensor &weights) { weights.bits = 4; }),
            (Values{-14, -4}));
  EXPECT_EQ(multiply(masked,
                     [](QnnTensor &weights) {
                       weights.bits = 4;
                       weights.axis = 0;
                       weights.scales = {0.5f, 2};
                       weights.offsets = {0, -1};
                     }),
            (Values{-7, -28}));
  masked.type = Type::U8;
  EXPECT_EQ(multiply(masked, [](QnnTensor &weights) { weights.bits = 4; }),
            (Values{82, 60}));
}

TEST(QnnWeights, MayHaveBlocks) {
  TestTensor stored(Type::I8, {2, 4}, {1, 1, 1, 1, 2, 0, 0, 15});
  // The second block of each row is short.
  EXPECT_EQ(multiply(stored,
                     [](QnnTensor &weights) {
                       weights.block = {1, 3};
                       weights.scales = {1, 10, 0.5f, 2};
                       weights.offsets = {0, 1, 0, -5};
                     }),
            (Values{86, 81}));
  EXPECT_EQ(multiply(stored,
                     [](QnnTensor &weights) {
                       weights.bits = 4;
                       weights.axis = 0;
                       weights.scales = {0.5f, 2};
                       weights.multipliers = {1, 16, 3, 8};
                     }),
            (Values{57.5, -52}));
}

TEST(QnnWeights, TakeABiasOfAnyEncoding) {
  TestTensor stored(Type::I8, {2, 4}, {1, 0, 0, 0, 0, 1, 0, 0});
  auto addBias = [&](const TestTensor &bias) {
    return multiply(stored, [](QnnTensor &) {}, {bias});
  };
  EXPECT_EQ(addBias(i32({2}, {10, -20}).encoded({1}, {0})), (Values{11, -18}));
  EXPECT_EQ(addBias(i32({2}, {10, -20}).encoded({0.5f}, {0})), (Values{6, -8}));
  EXPECT_EQ(addBias(TestTensor(Type::U8, {2}, {10, 20}).encoded({1}, {15})),
            (Values{-4, 7}));
}

} // namespace
} // namespace precast::test
