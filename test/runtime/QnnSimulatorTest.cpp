// The expected values are worked out by hand from the definitions of the ops.

#include "test/runtime/QnnGraph.h"

namespace precast::test {
namespace {

using namespace std::string_literals;

QnnTensor describe(const TestTensor &tensor, Role role, uint32_t index) {
  return {role, DataType::Float32,
          std::vector<uint32_t>(tensor.shape.begin(), tensor.shape.end()),
          index};
}

runtime::Status tryOp(QnnNode node, const std::vector<TestTensor> &inputs,
                      const std::vector<TestTensor> &outputs) {
  QnnGraph graph;
  for (uint32_t index = 0; index < inputs.size(); ++index) {
    graph.tensors.push_back(describe(inputs[index], Role::AppWrite, index));
    node.inputs.push_back(index);
  }
  graph.tensors.push_back(describe(outputs[0], Role::AppRead, 0));
  node.outputs.push_back(inputs.size());
  graph.nodes = {node};
  return simulate(graph.serialize(), inputs, outputs);
}

Values runOp(const char *type, const std::vector<TestTensor> &inputs,
             const Ints &shape,
             const std::map<std::string, QnnValue> &parameters = {}) {
  std::vector<TestTensor> outputs = {f32(shape)};
  EXPECT_TRUE(succeeds(tryOp({type, {}, {}, parameters}, inputs, outputs)));
  return outputs[0].getValues();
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

/// Quantize, FullyConnected with a scale for each channel, and Dequantize.
class QnnLayer : public testing::Test {
protected:
  enum Id : uint32_t { Input, Weights, Bias, Quantized, Sums, Output };

  runtime::Status run() { return simulate(graph.serialize(), inputs, outputs); }

  QnnGraph graph = {
      {{Role::AppWrite, DataType::Float32, {1, 2}, 0},
       {Role::Static, DataType::SFixedPoint8, {2, 2}, 1, {1, 0.5f}, {0, 0}, 0},
       {Role::Static,
        DataType::SFixedPoint32,
        {2},
        2,
        {0.5f, 0.25f},
        {0, 0},
        0},
       {Role::Native, DataType::UFixedPoint8, {1, 2}, 0, {0.5f}, {-10}},
       {Role::Native, DataType::UFixedPoint8, {1, 2}, 2, {0.25f}, {-100}},
       {Role::AppRead, DataType::Float32, {1, 2}, 0}},
      {{"Quantize", {Input}, {Quantized}},
       {"FullyConnected",
        {Quantized, Weights, Bias},
        {Sums},
        {{"keep_dims", true}}},
       {"Dequantize", {Sums}, {Output}}},
      4};
  std::vector<TestTensor> inputs = {f32({1, 2}, {-1.5, 2}),
                                    {Type::I8, {2, 2}, {1, 2, 3, -4}},
                                    {Type::I32, {2}, {1, 2}}};
  std::vector<TestTensor> outputs = {f32({1, 2}), {Type::U8, {4}}};
};

TEST_F(QnnLayer, OffsetIsMinusTheZeroPoint) {
  ASSERT_TRUE(succeeds(run()));
  // -1.5 * 1 + 2 * 2 + 0.5, and -1.5 * 1.5 + 2 * -2 + 0.5.
  EXPECT_EQ(outputs[0].getValues(), (Values{3, -5.75}));
  EXPECT_EQ(outputs[1].getValues(), (Values{7, 14, 112, 77}));
}

TEST_F(QnnLayer, RefusesMalformedGraphs) {
  using Graph = QnnGraph &;
  const std::pair<const char *, void (*)(Graph)> faults[] = {
      {"rank is out of range",
       [](Graph g) { g.tensors[Input].dimensions = {}; }},
      {"rank is out of range",
       [](Graph g) { g.tensors[Input].dimensions.assign(9, 1); }},
      {"it is empty", [](Graph g) { g.tensors[Input].dimensions = {1, 0}; }},
      {"too large",
       [](Graph g) { g.tensors[Sums].dimensions.assign(4, 1 << 16); }},
      {"not fixed-point",
       [](Graph g) { g.tensors[Sums].type = DataType::UInt8; }},
      {"no known encoding", [](Graph g) { g.tensors[Sums].scales = {}; }},
      {"offset is out of range",
       [](Graph g) { g.tensors[Sums].offsets = {INT32_MIN}; }},
      {"zero point -1", [](Graph g) { g.tensors[Sums].offsets = {1}; }},
      {"do not match its axis", [](Graph g) { g.tensors[Weights].axis = 2; }},
      {"do not match its axis",
       [](Graph g) { g.tensors[Weights].scales = {1}; }},
      {"not an argument", [](Graph g) { g.tensors[Bias].place = 3; }},
      {"not an argument", [](Graph g) { g.tensors[Output].place = 1; }},
      {"not within the workspace", [](Graph g) { g.tensors[Sums].place = 3; }},
      {"not within the workspace",
       [](Graph g) { g.tensors[Sums].place = UINT64_MAX; }},
      {"misaligned",
       [](Graph g) {
         g.tensors[Sums].type = DataType::UFixedPoint16;
         g.tensors[Sums].place = 3;
         g.workspaceBytes = 8;
       }},
      {"overlaps \"t3\"", [](Graph g) { g.tensors[Sums].place = 1; }},
      {"unknown tensor", [](Graph g) { g.nodes[0].inputs = {6}; }},
      {"writes an input or a constant",
       [](Graph g) { g.nodes.push_back({"Relu", {Output}, {Input}}); }},
      {"expected 2 inputs, found 0", [](Graph g) { g.nodes[1].inputs = {}; }},
      {"before any node writes it",
       [](Graph g) { std::swap(g.nodes[0], g.nodes[1]); }},
      {"writes \"t5\" again", [](Graph g) { g.nodes.push_back(g.nodes[2]); }},
      {"no node writes it", [](Graph g) { g.nodes.pop_back(); }},
      {"must have shape [1, 2]",
       [](Graph g) { g.tensors[Output].dimensions = {1, 9}; }},
  };
  for (const auto &[message, damage] : faults) {
    QnnGraph damaged = graph;
    damage(damaged);
    EXPECT_TRUE(
        failsWith(simulate(damaged.serialize(), inputs, outputs), message))
        << message;
  }
}

TEST_F(QnnLayer, RefusesACallWithOtherTensors) {
  Bytes blob = graph.serialize();
  auto withInput = [&](size_t index, const TestTensor &tensor) {
    std::vector<TestTensor> changed = inputs;
    changed[index] = tensor;
    return simulate(blob, changed, outputs);
  };
  EXPECT_TRUE(
      failsWith(withInput(Input, f32({1, 1})), "the call has float32 [1, 1]"));
  EXPECT_TRUE(
      failsWith(withInput(Bias, {Type::I8, {2}}), "the call has int8 [2]"));
  EXPECT_TRUE(failsWith(withInput(Bias, inputs[Bias].encoded({1}, {0})),
                        "in another encoding"));
  EXPECT_TRUE(failsWith(simulate(blob, inputs, {outputs[0]}),
                        "takes 3 inputs and 2 outputs"));
  EXPECT_TRUE(failsWith(simulate(blob, inputs, {f32({1}), outputs[1]}),
                        "qnn tensor \"t5\""));
  EXPECT_TRUE(failsWith(simulate(blob, inputs, {outputs[0], {Type::U8, {3}}}),
                        "a workspace of 4 bytes"));
}

TEST_F(QnnLayer, RefusesABlobThatIsCutShort) {
  Bytes blob = graph.serialize();
  // Alignment may leave a few bytes at the end that nothing refers to.
  for (size_t size = 0; size + sizeof(uint64_t) < blob.size(); ++size)
    EXPECT_TRUE(failsWith(
        simulate(Bytes(blob.begin(), blob.begin() + size), inputs, outputs),
        "malformed"));
}

/// Damage to a name or a scale leaves a valid graph, so not all is refused. A
/// sanitizer makes this a test of every access.
TEST_F(QnnLayer, DamageNeverReachesTheInputs) {
  const std::vector<TestTensor> original = inputs;
  Bytes blob = graph.serialize();
  size_t refusals = 0;
  for (uint8_t &byte : blob)
    for (int bit = 0; bit < 8; ++bit) {
      byte ^= 1 << bit;
      refusals += simulate(blob, inputs, outputs).ok() ? 0 : 1;
      byte ^= 1 << bit;
    }
  EXPECT_GT(refusals, blob.size());
  for (size_t index = 0; index < inputs.size(); ++index)
    EXPECT_EQ(inputs[index].bytes, original[index].bytes);
}

} // namespace
} // namespace precast::test
