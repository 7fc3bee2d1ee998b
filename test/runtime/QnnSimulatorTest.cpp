// Serialized graphs on the simulator: what it checks, and how it binds a call.

#include "runtime/backends/qnn/TensorDump.h"
#include "test/runtime/QnnGraph.h"

namespace precast::test {
namespace {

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
      {"are named \"t0\"", [](Graph g) { g.tensors[Sums].name = "t0"; }},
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

TEST_F(QnnLayer, MayOwnItsConstants) {
  graph.tensors[Bias].owned = inputs[Bias].bytes;
  inputs.pop_back();
  ASSERT_TRUE(succeeds(run()));
  EXPECT_EQ(outputs[0].getValues(), (Values{3, -5.75}));
  graph.tensors[Bias].owned->pop_back();
  EXPECT_TRUE(failsWith(run(), "its data has the wrong size"));
}

TEST_F(QnnLayer, MustSuitEachOfItsSocs) {
  QnnSoc &old = graph.socs.emplace_back(
      QnnSoc{"SM8350", 30, 68, 4, false, false, false, 2});
  EXPECT_TRUE(succeeds(run()));
  old.rankLimits = {{"FullyConnected", 1}};
  EXPECT_TRUE(failsWith(
      run(),
      "SM8350 takes FullyConnected up to rank 1, but \"t3\" has rank 2"));
  old.rankLimits = {{"Quantize", 2}};
  old.maxRank = 1;
  EXPECT_TRUE(failsWith(run(), "takes FullyConnected up to rank 1"));
  old.maxRank = 0;

  auto runChanged = [&](auto change) {
    QnnGraph changed = graph;
    change(changed);
    return simulate(changed.serialize(), inputs, outputs);
  };
  EXPECT_TRUE(failsWith(
      runChanged([](QnnGraph &g) { g.nodes[2] = {"Relu", {Input}, {Output}}; }),
      "SM8350 computes on no floats"));
  EXPECT_TRUE(failsWith(runChanged([](QnnGraph &g) {
                          g.tensors[Weights].type = DataType::SFixedPoint16;
                        }),
                        "SM8350 takes no 16-bit weights"));
  EXPECT_TRUE(failsWith(runChanged([](QnnGraph &g) {
                          g.tensors[Weights].bits = 4;
                          g.tensors[Weights].multipliers = {1, 1};
                        }),
                        "SM8350 has no blockwise expansion"));
  EXPECT_TRUE(
      failsWith(runChanged([](QnnGraph &g) { g.socs = {}; }), "needs a SoC"));
}

TEST_F(QnnLayer, DumpsAnIntermediateThatALaterOneOverwrites) {
  struct Dump final : runtime::qnn::TensorDump {
    bool selects(std::string_view name) override { return name == "t3"; }
    runtime::Status receive(std::string_view, std::string_view name,
                            const runtime::Tensor &tensor) override {
      const auto *bytes = static_cast<const uint8_t *>(tensor.data);
      received[std::string(name)].assign(bytes, bytes + getByteSize(tensor));
      return {};
    }
    std::map<std::string, Bytes> received;
  } dump;
  graph.tensors.push_back(graph.tensors[Sums]);
  graph.tensors.back().place = graph.tensors[Quantized].place;
  graph.nodes.push_back({"Relu", {Sums}, {Output + 1}});
  runtime::qnn::Options options;
  options.dump = &dump;
  ASSERT_TRUE(succeeds(simulate(graph.serialize(), inputs, outputs, options)));
  EXPECT_EQ(dump.received, (std::map<std::string, Bytes>{{"t3", {7, 14}}}));
  EXPECT_EQ(outputs[0].getValues(), (Values{3, -5.75}));
}

TEST(QnnGraph, MayUpdateAnOutputInPlace) {
  QnnGraph graph = {{{Role::AppReadWrite, DataType::Float32, {2, 2}}},
                    {{"Transpose", {0}, {0}, {{"perm", QnnList{1, 0}}}}}};
  std::vector<TestTensor> outputs = {f32({2, 2}, {1, 2, 3, 4})};
  ASSERT_TRUE(succeeds(simulate(graph.serialize(), {}, outputs)));
  EXPECT_EQ(outputs[0].getValues(), (Values{1, 3, 2, 4}));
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
