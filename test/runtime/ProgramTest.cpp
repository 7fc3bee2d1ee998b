// Loading: sound programs, damaged files and hostile ones.

#include "runtime/core/Hash.h"
#include "runtime/extensions/Module.h"
#include "test/runtime/ProgramBuilder.h"

#include <functional>
#include <xxhash.h>

namespace precast::test {
namespace {

using namespace runtime;
constexpr auto kInt = schema::ValueKind::Int;

TEST(Hash, TellsOfEachPartInTurn) {
  static std::vector<Span<const uint8_t>> parts;
  parts.clear();
  std::vector<uint8_t> bytes((9 << 20) + 5, 7);
  EXPECT_EQ(hashBytes({bytes.data(), bytes.size()},
                      [](Span<const uint8_t> part) { parts.push_back(part); }),
            XXH64(bytes.data(), bytes.size(), 0));
  ASSERT_EQ(parts.size(), 2u);
  EXPECT_EQ(parts[0].begin(), bytes.data());
  EXPECT_EQ(parts[1].begin(), parts[0].end());
}

TEST(Hash, AgreesWithLibxxhash) {
  Bytes bytes = Random(0).makePlain(Type::U8, {300}).bytes;
  for (size_t size = 0; size < bytes.size(); ++size)
    ASSERT_EQ(hashBytes({bytes.data() + 1, size}),
              XXH64(bytes.data() + 1, size, 0));
}

TEST(Status, FormatsOneBoundedLine) {
  Ints shape = {2, INT64_MIN};
  Status status(StatusCode::NotFound, "{} {} {} {}", -3, UINT64_MAX, "a\nb",
                Span<const int64_t>(shape));
  EXPECT_STREQ(status.withContext("in {}", 1).message(),
               "in 1: -3 18446744073709551615 a?b [2, -9223372036854775808]");
  status.append("{}", std::string(2000, 'x').c_str());
  std::string message = status.message();
  EXPECT_EQ(message.substr(message.size() - 4), "x...");
}

/// Has every kind of instruction and storage, and a kernel of each family.
ProgramFiles buildVariedProgram(double weight = 1) {
  ProgramBuilder b;
  b.addState(16);
  b.addSymbol("batch", 0, 1, 2);
  auto addArena = [&](const Ints &shape, uint64_t offset, Type type = Type::F32,
                      float scale = 0) {
    return b.addTensor({Storage::Arena, shape, type, offset, 0, {0}, scale});
  };
  uint32_t x =
      b.addPort("x", {Storage::Input, {2, 4, 2}, Type::F32, 0, 0, {0}});
  uint32_t y = b.addPort("y", {Storage::Output, {2, 2}, Type::F32, 0, 0, {0}});
  b.addPort("trips", Storage::Output, kInt, 1);
  uint32_t filter = b.addConstant(
      TestTensor(Type::I8, {2, 2, 3}, Values(12, weight)).encoded({0.5}, {0}));
  uint32_t matrix = b.addConstant(f32({4, 2}, Values(8, 0.5)));
  uint32_t indices = b.addConstant({Type::I32, {2}, {1, -1}});
  uint32_t stored = addArena({2, 4, 2}, 0, Type::U8, 0.25);
  uint32_t features = addArena({2, 3, 3}, 64, Type::U8, 0.5);
  uint32_t pooled = addArena({2, 2, 3}, 128, Type::U8, 0.5);
  uint32_t reals = addArena({2, 2, 3}, 192);
  uint32_t flipped = addArena({2, 3, 2}, 256);
  uint32_t padded = addArena({2, 4, 2}, 320);
  uint32_t joined = addArena({2, 4, 4}, 384);
  uint32_t sliced = addArena({2, 2, 4}, 512);
  uint32_t gathered = addArena({2, 2, 4}, 576);
  uint32_t mean = addArena({2, 1, 4}, 960);
  uint32_t rows = b.addTensor({Storage::View, {2, 4}, Type::F32, 0, mean, {0}});
  uint32_t state = b.addTensor({Storage::State, {1, 4}});

  b.check(0, "the batch is empty");
  b.call("quantize", {{x}, {stored}});
  b.call("conv", {{stored, filter}, {features}, {1, 1, 1, 0, 0}});
  b.call("avg_pool", {{features}, {pooled}, {1, 2, 2, 1, 1, 0}});
  b.call("dequantize", {{pooled}, {reals}});
  b.call("transpose", {{reals}, {flipped}, {0, 2, 1}});
  b.call("pad", {{flipped}, {padded}, {0, 1, 0, 0, 0, 0}, {1}});
  b.call("concat", {{padded, x}, {joined}, {2}});
  b.call("slice", {{joined}, {sliced}, {0, 3, 0, 1, -2, 1}});
  b.call("gather", {{sliced, indices}, {gathered}, {1}});
  b.call("reduce_mean", {{gathered}, {mean}, {1}});
  b.constant(2, 1);
  uint32_t loop = b.getPosition();
  b.call("fill_scalar", {{}, {state}, {}, {}, {4}});
  b.call("add", {{rows, state}, {rows}});
  b.compute(Operator::Add, 1, 1, 2);
  b.compute(Operator::Less, 3, 1, 0);
  b.branch(3, loop);
  b.call("softmax", {{rows}, {rows}, {1}});
  b.call("matmul", {{rows, matrix}, {y}, {0, 0}});
  return b.finish();
}

Status load(const ProgramFiles &files) {
  return Module::fromMemory(files.program, files.weights).status();
}

TEST(Program, LinkedOneTakesOnlyItsOwnWeights) {
  ProgramFiles files = buildVariedProgram();
  auto load = [&](const Bytes &weights, size_t offset = 0) {
    Buffer memory = unwrap(Buffer::allocate(offset + weights.size()));
    std::copy(weights.begin(), weights.end(), memory.data() + offset);
    return Program::loadLinked(files.program,
                               {memory.data() + offset, weights.size()})
        .status()
        .code();
  };
  EXPECT_EQ(load(files.weights), StatusCode::Ok);
  EXPECT_EQ(load(buildVariedProgram(2).weights), StatusCode::WrongWeights);
  EXPECT_EQ(load({}), StatusCode::WrongWeights);
  EXPECT_EQ(load({files.weights.begin(), files.weights.end() - 1}),
            StatusCode::WrongWeights);
  EXPECT_EQ(load(files.weights, 4), StatusCode::WrongWeights);
}

TEST(Program, DescribesItsMethods) {
  ProgramFiles files = buildVariedProgram();
  LoadedProgram loaded =
      unwrap(LoadedProgram::fromMemory(files.program, files.weights));
  Method method = unwrap(loaded.get().findMethod("forward"));
  EXPECT_EQ(method.getArenaBytes(), 1024u);
  PortInfo x = method.getInput(0);
  EXPECT_EQ(x.name, "x");
  EXPECT_EQ(x.bytes, 64u);
  EXPECT_EQ(x.extents[0].symbol, "batch");
  EXPECT_EQ((Ints{x.extents[0].min, x.extents[0].max, x.extents[1].min}),
            (Ints{1, 2, 4}));
  EXPECT_EQ(method.getOutput(unwrap(method.findOutput("trips"))).kind,
            ValueKind::Int);
  EXPECT_TRUE(failsWith(method.findOutput("z").status(),
                        "no output \"z\"; the outputs are: \"y\", \"trips\""));
  EXPECT_TRUE(failsWith(loaded.get().findMethod("f").status(), "\"forward\""));
}

TEST(Program, SaysWhatIsWrongWithAFile) {
  const auto [program, weights] = buildVariedProgram();
  auto cut = [](Bytes bytes) {
    bytes.pop_back();
    return bytes;
  };
  auto flip = [](Bytes bytes) {
    bytes[100] ^= 1;
    return bytes;
  };
  Bytes text(200, 'a');
  EXPECT_TRUE(failsWith(load({{}, weights}), "program file is empty"));
  EXPECT_TRUE(failsWith(load({text, weights}), "not a Precast program"));
  EXPECT_TRUE(failsWith(load({weights, program}), "this is a weights file"));
  EXPECT_TRUE(failsWith(load({cut(program), weights}), "program is cut short"));
  EXPECT_TRUE(failsWith(load({flip(program), weights}), "program is damaged"));
  EXPECT_TRUE(failsWith(load({program, text}), "not a Precast weights file"));
  EXPECT_TRUE(
      failsWith(load({program, cut(weights)}), "weights are cut short"));
  EXPECT_TRUE(failsWith(load({program, buildVariedProgram(2).weights}),
                        "different program"));
  Bytes damaged = flip(weights);
  EXPECT_TRUE(failsWith(load({program, damaged}), "weights are damaged"));
  EXPECT_TRUE(
      succeeds(Module::fromMemory(program, damaged, {1, false}).status()));

  ProgramBuilder newer;
  newer.version = 7;
  EXPECT_TRUE(failsWith(load(newer.finish()),
                        "version 7, but this runtime reads up to version 1"));
}

TEST(Program, RefusesEveryCut) {
  const auto [program, weights] = buildVariedProgram();
  for (auto end = program.begin(); end != program.end(); ++end)
    ASSERT_FALSE(load({{program.begin(), end}, weights}).ok());
  for (auto end = weights.begin(); end != weights.end(); ++end)
    ASSERT_FALSE(load({program, {weights.begin(), end}}).ok());
}

TEST(Program, FindsItsWeightsUnderTheirHash) {
  TemporaryFolder folder;
  ProgramFiles files = buildVariedProgram();
  std::string path = folder.write("net.v2.precast", files.program);
  EXPECT_TRUE(
      failsWith(Module::fromFile(path).status(), "net.v2.weights: No such"));
  folder.write("net.v2.weights", buildVariedProgram(2).weights);
  EXPECT_TRUE(
      failsWith(Module::fromFile(path).status(), "net.v2.weights: these"));

  EXPECT_EQ(getHashedWeightsPath("a.b/c", 0xab),
            "a.b/c.00000000000000ab.weights");
  uint64_t hash = unwrap(Program::readWeightsHash(files.program));
  folder.write(getHashedWeightsPath("net.v2.precast", hash), files.weights);
  EXPECT_TRUE(succeeds(Module::fromFile(path).status()));
}

TEST(Verifier, RefusesBadTensors) {
  const std::pair<TensorSpec, const char *> cases[] = {
      {{Storage::Arena, {1}, static_cast<Type>(99)}, "type is unknown"},
      {{Storage::Arena, Ints(9, 1)}, "rank is too great"},
      {{Storage::Arena, {-1}}, "negative or overflows"},
      {{Storage::Arena, {int64_t(1) << 32, int64_t(1) << 32}}, "overflows"},
      {{Storage::Arena, {1}, Type::F32, 0, 0, {8}}, "register does not exist"},
      {{Storage::Arena, {257}}, "overruns"},
      {{Storage::Arena, {16}, Type::F32, 0 - uint64_t(64)}, "overruns"},
      {{Storage::Arena, {1}, Type::F32, 4}, "misaligned"},
      {{Storage::Constant, {1}, Type::F32, 64}, "overruns"},
      {{Storage::State, {3}}, "overruns"},
      {{Storage::State, {1}, Type::F32, 0, 1}, "state does not exist"},
      {{Storage::View, {8}, Type::U8, 1}, "overruns"},
      {{Storage::View, {1}, Type::F32}, "not aligned for its type"},
      {{Storage::View, {1}, Type::U8, 0, 1}, "earlier tensor"},
      {{Storage::Output, {1}}, "exactly one port"},
      {{static_cast<Storage>(99), {1}}, "storage is unknown"},
  };
  for (const auto &[spec, message] : cases) {
    ProgramBuilder b;
    b.addState(8);
    b.addPort("x", {Storage::Input, {8}, Type::U8});
    b.addTensor(spec);
    EXPECT_TRUE(failsWith(load(b.finish()), message)) << message;
  }
}

TEST(Verifier, RefusesBadInstructionsAndPorts) {
  using B = ProgramBuilder;
  const std::pair<std::function<void(B &)>, const char *> cases[] = {
      {[](B &b) { b.call("copy", {{0}, {9}}); }, "tensor does not exist"},
      {[](B &b) { b.call("copy", {{1}, {0}}); }, "writes to an input"},
      {[](B &b) { b.call("copy", {{0}, {1}}); }, "or a constant"},
      {[](B &b) { b.call("copy", {{0}, {2}}); }, "or a constant"},
      {[](B &b) { b.call("copy", {{}, {}, {}, {}, {8}}); },
       "register does not"},
      {[](B &b) { b.callDelegate(-1, 0, {}); }, "kernel or delegate"},
      {[](B &b) { b.callDelegate(-2, 0, {}); }, "kernel or delegate"},
      {[](B &b) { b.compute(Operator::Add, 0, 0, 8); }, "register does not"},
      {[](B &b) { b.compute(static_cast<Operator>(99), 0, 0, 0); }, "operator"},
      {[](B &b) { b.check(8, ""); }, "register does not"},
      {[](B &b) { b.branch(-2, 0); }, "register does not"},
      {[](B &b) { b.branch(-1, 2); }, "target does not exist"},
      {[](B &b) { b.addSymbol("n", 8, 0, 1); }, "register does not"},
      {[](B &b) { b.addSymbol("n", 0, 2, 1); }, "range is empty"},
      {[](B &b) { b.addPort("n", Storage::Input, kInt, 8); },
       "register does not"},
      {[](B &b) {
         b.addPort("y", Storage::Output, schema::ValueKind::Tensor, 1);
       },
       "wrong storage"},
      {[](B &b) { b.registerCount = UINT32_MAX; }, "the limit is"},
      {[](B &b) { b.addState(UINT64_MAX); }, "more memory than"},
  };
  for (const auto &[spoil, message] : cases) {
    ProgramBuilder b;
    b.addPort("x", {Storage::Input, {1}});
    b.addTensor({Storage::View, {1}, Type::F32, 0, b.addConstant(f32({1}))});
    spoil(b);
    EXPECT_TRUE(failsWith(load(b.finish()), message)) << message;
  }
}

/// Runs every method on zeros, with each buffer allocated apart so that a
/// sanitizer sees overruns. It declines what would take too much memory.
Status runWithinLimits(const Program &program) {
  constexpr size_t kMaxBytes = 1 << 16;
  Status tooLarge(StatusCode::OutOfMemory, "too large");
  Environment environment = {kernels::getAllKernels(), {}, nullptr, 100};
  Result<MemoryNeeds> needs = Session::getMemoryNeeds(program, environment);
  if (!needs.ok() || needs->getTotal() > kMaxBytes)
    return tooLarge;
  Buffer memory = unwrap(Buffer::allocate(needs->getTotal()));
  Result<Session> session = Session::create(program, environment, memory);
  for (size_t index = 0; session.ok() && index < program.getMethodCount();
       ++index) {
    Method method = program.getMethod(index);
    size_t inputs = method.getInputCount();
    std::vector<Bytes> buffers(inputs + method.getOutputCount());
    for (size_t i = 0; i < buffers.size(); ++i) {
      PortInfo port =
          i < inputs ? method.getInput(i) : method.getOutput(i - inputs);
      if (port.bytes > kMaxBytes)
        return tooLarge;
      buffers[i].resize(port.bytes);
      Value value(port.tensor);
      value.kind = port.kind;
      value.tensor.data = buffers[i].data();
      if (i < inputs)
        PRECAST_RETURN_IF_ERROR(session->bindInput(method, i, value));
      else if (port.kind == ValueKind::Tensor)
        PRECAST_RETURN_IF_ERROR(
            session->bindOutput(method, i - inputs, buffers[i]));
    }
    PRECAST_RETURN_IF_ERROR(session->run(method));
  }
  return session.status();
}

TEST(Verifier, MakesCorruptedProgramsSafeToRun) {
  const ProgramFiles sound = buildVariedProgram();
  size_t bits = 8 * (sound.program.size() - sizeof(schema::ProgramTrailer));
  Random random(0);
  size_t refused = 0, failed = 0, ran = 0;
  // Every single bit, and then as many random handfuls.
  for (size_t trial = 0; trial < 2 * bits; ++trial) {
    Bytes program = sound.program;
    for (int64_t left = trial < bits ? 1 : random.between(2, 4); left > 0;
         --left) {
      size_t bit = trial < bits ? trial : random.between(0, bits - 1);
      program[bit / 8] ^= 1 << bit % 8;
    }
    repairChecksum(program);
    Result<LoadedProgram> loaded =
        LoadedProgram::fromMemory(program, sound.weights);
    if (loaded.ok())
      ++(runWithinLimits(loaded->get()).ok() ? ran : failed);
    else
      ++refused;
  }
  // Each outcome is common, so the corruption does reach the kernels.
  EXPECT_GT(std::min({refused, failed, ran}), bits / 20);
}

} // namespace
} // namespace precast::test
