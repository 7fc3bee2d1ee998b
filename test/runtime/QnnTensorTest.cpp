// The simulator's tensors and its life cycle, used directly.

#include "runtime/backends/qnn/sim/Simulator.h"
#include "runtime/extensions/Module.h"
#include "test/runtime/ProgramBuilder.h"
#include "test/runtime/QnnGraph.h"

#include <sys/mman.h>

namespace precast::test {
namespace {

using namespace runtime;
using qnn::EncodingKind;
using qnn::GraphTensor;
using qnn::MemoryKind;
using qnn::TensorDescription;

constexpr uint32_t kThree[] = {3};

GraphTensor makeVector(Role role, std::string_view name = "") {
  return unwrap(GraphTensor::create({name, role, DataType::Float32, kThree}));
}

Result<GraphTensor> rebuild(const QnnTensor &tensor, Bytes &blob) {
  blob = QnnGraph{{tensor}, {}}.serialize();
  return GraphTensor::rebuild(
      *schema::qnn::GetGraph(blob.data())->tensors()->Get(0));
}

TEST(QnnTensor, KnowsTheSizeOfEachType) {
  const std::pair<DataType, uint64_t> sizes[] = {
      {DataType::Int8, 3},           {DataType::Int16, 6},
      {DataType::Int32, 12},         {DataType::Int64, 24},
      {DataType::UInt8, 3},          {DataType::UInt16, 6},
      {DataType::UInt32, 12},        {DataType::UInt64, 24},
      {DataType::Float16, 6},        {DataType::Float32, 12},
      {DataType::Bool8, 3},          {DataType::SFixedPoint4, 2},
      {DataType::SFixedPoint8, 3},   {DataType::SFixedPoint16, 6},
      {DataType::SFixedPoint32, 12}, {DataType::UFixedPoint4, 2},
      {DataType::UFixedPoint8, 3},   {DataType::UFixedPoint16, 6},
      {DataType::UFixedPoint32, 12}};
  for (auto [type, bytes] : sizes) {
    TensorDescription description = {"x", Role::Native, type, kThree};
    if (qnn::getInfo(type).isFixedPoint)
      description.encoding = {EncodingKind::ScaleOffset, 1};
    EXPECT_EQ(unwrap(GraphTensor::create(description)).getByteSize(), bytes);
  }
}

TEST(QnnTensor, HasASizeOf64BitsThatCannotWrap) {
  auto create = [](std::vector<uint32_t> dimensions) -> Result<uint64_t> {
    Result<GraphTensor> tensor =
        GraphTensor::create({"x", Role::Native, DataType::Float32, dimensions});
    return tensor.ok() ? Result<uint64_t>(tensor->getByteSize())
                       : tensor.status();
  };
  EXPECT_EQ(unwrap(create({1 << 16, 1 << 16, 3})), uint64_t(12) << 32);
  EXPECT_TRUE(failsWith(create({1U << 31, 1U << 31}).status(), "too large"));
  EXPECT_TRUE(failsWith(create({UINT32_MAX, UINT32_MAX, UINT32_MAX}).status(),
                        "too large"));
}

TEST(QnnTensor, IsRebuiltFromItsDescription) {
  Bytes blob;
  QnnTensor given = {Role::AppWrite,
                     DataType::UFixedPoint8,
                     {2, 5},
                     0,
                     {0.5f, 2},
                     {-3, -4},
                     0,
                     4};
  GraphTensor tensor = unwrap(rebuild(given, blob));
  EXPECT_EQ(tensor.getName(), "t0");
  EXPECT_EQ(tensor.getId(), std::nullopt);
  EXPECT_EQ(tensor.getMemoryKind(), MemoryKind::None);
  EXPECT_EQ(tensor.getDescription().encoding.kind,
            EncodingKind::BwAxisScaleOffset);
  EXPECT_EQ(tensor.getDescription().encoding.bits, 4);
  EXPECT_EQ(tensor.getView().quantization.scales[1], 2);
  EXPECT_EQ(tensor.getView().quantization.zeroPoints[1], 4);
  EXPECT_FALSE(tensor.getDescription().isDynamic(1));

  given.dynamic = {0, 1};
  tensor = unwrap(rebuild(given, blob));
  EXPECT_FALSE(tensor.getDescription().isDynamic(0));
  EXPECT_TRUE(tensor.getDescription().isDynamic(1));
  EXPECT_EQ(tensor.getByteSize(), 10u);
}

TEST(QnnTensor, RefusesAnUnsoundDescription) {
  using Given = QnnTensor &;
  const std::pair<const char *, void (*)(Given)> faults[] = {
      {"flags do not match", [](Given t) { t.dynamic = {0}; }},
      {"a constant, but has a dynamic", [](Given t) { t.dynamic = {0, 1}; }},
      {"not positive and finite", [](Given t) { t.scales[1] = kNan; }},
      {"bit width does not fit", [](Given t) { t.bits = 9; }},
      {"block does not suit", [](Given t) { t.block = {1, 0}; }},
      {"do not match its blocks", [](Given t) { t.block = {1, 3}; }},
      {"multipliers do not match",
       [](Given t) { t.bits = 4, t.multipliers = Bytes(6, 1); }},
      {"not from 1 to 16",
       [](Given t) { t.bits = 4, t.multipliers = {1, 17}; }},
      {"needs signed values",
       [](Given t) {
         t.bits = 4, t.multipliers = {1, 1}, t.type = DataType::UFixedPoint8;
       }},
  };
  for (const auto &[message, damage] : faults) {
    QnnTensor tensor = {
        Role::Static, DataType::SFixedPoint8, {2, 4}, 0, {1, 1}, {0, 0}, 0};
    damage(tensor);
    Bytes blob;
    EXPECT_TRUE(failsWith(rebuild(tensor, blob).status(), message)) << message;
  }
}

TEST(QnnTensor, OwnsOrBorrowsItsData) {
  qnn::RegisteredMemory none;
  GraphTensor tensor = makeVector(Role::Static, "w");
  EXPECT_TRUE(failsWith(tensor.getData(none).status(), "\"w\" has no memory"));
  Bytes bytes(12, 7);
  ASSERT_TRUE(succeeds(tensor.borrow(bytes)));
  EXPECT_EQ(unwrap(tensor.getData(none)).data(), bytes.data());
  ASSERT_TRUE(succeeds(tensor.fill(bytes)));
  bytes[0] = 1;
  GraphTensor moved = std::move(tensor);
  EXPECT_EQ(moved.getMemoryKind(), MemoryKind::Owned);
  EXPECT_EQ(unwrap(moved.getData(none))[0], 7);
  ASSERT_TRUE(succeeds(moved.allocate()));
  EXPECT_EQ(unwrap(moved.getData(none))[11], 0);

  bytes.resize(16);
  EXPECT_TRUE(failsWith(moved.fill(bytes), "has 12 bytes, but was given 16"));
  EXPECT_TRUE(failsWith(moved.borrow({bytes.data(), 11}), "its buffer has 11"));
  EXPECT_TRUE(failsWith(moved.borrow({bytes.data() + 1, 12}), "aligned to 4"));
}

/// y = -(x + x), over vectors of three.
class QnnLifeCycle : public testing::Test {
protected:
  enum Id : uint32_t { X, Sum, Y };

  const schema::qnn::Graph &getSerialized() const {
    return *schema::qnn::GetGraph(blob.data());
  }
  const schema::qnn::Node &getNode(uint32_t index) const {
    return *getSerialized().nodes()->Get(index);
  }

  qnn::Graph &start() {
    EXPECT_TRUE(succeeds(simulator.createDevice(*getSerialized().socs())));
    EXPECT_TRUE(succeeds(simulator.createContext()));
    return *unwrap(simulator.createGraph());
  }

  qnn::Graph &build() {
    qnn::Graph &graph = start();
    for (Role role : {Role::AppWrite, Role::Native, Role::AppRead})
      unwrap(graph.addTensor(makeVector(role)));
    for (uint32_t index : {0, 1})
      EXPECT_TRUE(succeeds(graph.addNode(getNode(index))));
    return graph;
  }

  Bytes blob = QnnGraph{{{Role::AppWrite, DataType::Float32, {3}},
                         {Role::Native, DataType::Float32, {3}},
                         {Role::AppRead, DataType::Float32, {3}}},
                        {{"ElementWiseAdd", {X, X}, {Sum}},
                         {"ElementWiseNeg", {Sum}, {Y}}},
                        12}
                   .serialize();
  qnn::Simulator simulator;
};

TEST_F(QnnLifeCycle, NeedsADeviceAndThenAContext) {
  EXPECT_TRUE(failsWith(simulator.createContext(), "before a device"));
  EXPECT_TRUE(
      failsWith(simulator.validateOp(getNode(0), {}), "before a device"));
  ASSERT_TRUE(succeeds(simulator.createDevice(*getSerialized().socs())));
  EXPECT_TRUE(failsWith(simulator.createDevice(*getSerialized().socs()),
                        "already has a device"));
  EXPECT_TRUE(failsWith(simulator.createGraph().status(), "before a context"));
  EXPECT_TRUE(
      failsWith(simulator.registerMemory(-1, 1).status(), "before a context"));
  ASSERT_TRUE(succeeds(simulator.createContext()));
  EXPECT_TRUE(failsWith(simulator.createContext(), "already has a context"));

  GraphTensor tensors[] = {makeVector(Role::AppWrite),
                           makeVector(Role::Native)};
  EXPECT_TRUE(succeeds(simulator.validateOp(getNode(0), tensors)));
  EXPECT_TRUE(failsWith(simulator.validateOp(getNode(1), tensors),
                        "there is no tensor 2"));
}

TEST_F(QnnLifeCycle, ExecutesOnlyOnceFinalizedAndThenChangesNoMore) {
  qnn::Graph &graph = build();
  EXPECT_TRUE(failsWith(graph.execute(), "is not finalized"));
  EXPECT_TRUE(failsWith(graph.expose(X), "is not an intermediate"));
  ASSERT_TRUE(succeeds(graph.expose(Sum)));
  ASSERT_TRUE(succeeds(graph.finalize()));
  for (const Status &status :
       {graph.finalize(), graph.addNode(getNode(0)), graph.renameTensor(X, "x"),
        graph.expose(Sum), graph.addTensor(makeVector(Role::Native)).status()})
    EXPECT_TRUE(failsWith(status, "the graph is finalized"));

  Span<GraphTensor> tensors = graph.getTensors();
  TestTensor y = f32({3});
  ASSERT_TRUE(succeeds(tensors[X].fill(f32({3}, {1, 2, 3}).bytes)));
  EXPECT_TRUE(failsWith(graph.execute(), "\"tensor.2\" has no memory"));
  ASSERT_TRUE(succeeds(tensors[Y].borrow(y.bytes)));
  ASSERT_TRUE(succeeds(graph.execute()));
  EXPECT_EQ(y.getValues(), (Values{-2, -4, -6}));
  EXPECT_EQ(tensors[Sum].getRole(), Role::AppRead);
  Span<uint8_t> sum = unwrap(simulator.getData(tensors[Sum]));
  EXPECT_EQ(Bytes(sum.begin(), sum.end()), f32({3}, {2, 4, 6}).bytes);
}

TEST_F(QnnLifeCycle, AssignsIdsAndKeepsNamesUnique) {
  qnn::Graph &graph = start();
  EXPECT_EQ(unwrap(graph.addTensor(makeVector(Role::Native, "tensor.1"))), 0u);
  EXPECT_TRUE(
      failsWith(graph.addTensor(makeVector(Role::Native, "tensor.1")).status(),
                "are named \"tensor.1\""));
  for (uint32_t id = 1; id < 100; ++id)
    EXPECT_EQ(unwrap(graph.addTensor(makeVector(Role::Native))), id);
  EXPECT_EQ(graph.getTensors()[1].getName(), "tensor.1.1");
  EXPECT_EQ(graph.getTensors()[99].getId(), 99u);
  EXPECT_EQ(graph.findTensor("tensor.99"), 99u);

  EXPECT_TRUE(failsWith(graph.renameTensor(5, "tensor.6"), "are named"));
  EXPECT_TRUE(failsWith(graph.renameTensor(5, ""), "cannot be empty"));
  EXPECT_TRUE(
      failsWith(graph.renameTensor(100, "x"), "there is no tensor 100"));
  ASSERT_TRUE(succeeds(graph.renameTensor(5, "logits")));
  EXPECT_EQ(graph.findTensor("logits"), 5u);
  EXPECT_EQ(graph.findTensor("tensor.5"), std::nullopt);
  EXPECT_TRUE(succeeds(graph.renameTensor(6, "tensor.5")));
}

#if defined(__linux__)
TEST_F(QnnLifeCycle, ReachesSharedMemoryByItsHandle) {
  qnn::Graph &graph = build();
  ASSERT_TRUE(succeeds(graph.finalize()));
  SharedMemory memory = unwrap(SharedMemory::create(24));
  auto *values = reinterpret_cast<float *>(memory.getBytes().data());
  EXPECT_TRUE(
      failsWith(simulator.registerMemory(memory.getDescriptor(), 25).status(),
                "that has 24"));
  qnn::MemoryHandle handle =
      unwrap(simulator.registerMemory(memory.getDescriptor(), 24));
  Span<GraphTensor> tensors = graph.getTensors();
  ASSERT_TRUE(succeeds(tensors[Sum].allocate()));
  tensors[X].attach(handle);
  tensors[Y].attach(handle, 12);
  // It is written after it is registered, so a copy would miss it.
  values[2] = 5;
  ASSERT_TRUE(succeeds(graph.execute()));
  EXPECT_EQ(values[5], -10);

  tensors[Y].attach(handle, 16);
  EXPECT_TRUE(failsWith(graph.execute(), "its buffer has 8"));
  tensors[Y].attach(handle, UINT64_MAX);
  EXPECT_TRUE(failsWith(graph.execute(), "is beyond the 24 bytes"));
  ASSERT_TRUE(succeeds(simulator.deregisterMemory(handle)));
  EXPECT_TRUE(failsWith(graph.execute(), "is not registered"));
  EXPECT_TRUE(
      failsWith(simulator.deregisterMemory(handle), "is not registered"));
}

TEST_F(QnnLifeCycle, SharesThePortsOfAProgram) {
  ProgramBuilder b;
  b.addDelegate("qnn", blob);
  b.callDelegate(0, 0,
                 {{b.addPort("x", {Storage::Input, {3}})},
                  {b.addPort("y", {Storage::Output, {3}}),
                   b.addTensor({Storage::Arena, {3}})}});
  ProgramFiles files = b.finish();
  SharedMemory memory = unwrap(SharedMemory::create(24));
  const SharedMemory *shared[] = {&memory};
  ModuleOptions options;
  options.qnn.driver = qnn::Driver::Simulator;
  options.qnn.sharedMemory = shared;
  Module module =
      unwrap(Module::fromMemory(files.program, files.weights, options));

  Span<uint8_t> bytes = memory.getBytes();
  auto *values = reinterpret_cast<float *>(bytes.data());
  values[0] = 4;
  // The application's view is shut, so only the handle can reach the pages.
  ASSERT_EQ(mprotect(values, bytes.size(), PROT_NONE), 0);
  Status status =
      module
          .run("forward", {Tensor{ElementType::F32, 1, {3}, {}, values}},
               {bytes.slice(12, 12)})
          .status();
  ASSERT_EQ(mprotect(values, bytes.size(), PROT_READ), 0);
  ASSERT_TRUE(succeeds(status));
  EXPECT_EQ(values[3], -8);
}
#endif

} // namespace
} // namespace precast::test
