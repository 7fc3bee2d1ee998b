// Running: the instruction set, bindings, state and backends.

#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/extensions/Module.h"
#include "runtime/platform/CpuFeatures.h"
#include "runtime/schema/cpu_generated.h"
#include "test/runtime/ProgramBuilder.h"

namespace precast::test {
namespace {

using namespace runtime;
using Kind = schema::ValueKind;
using ValueList = std::vector<Value>;

/// A built program, ready to run.
struct Built {
  explicit Built(ProgramBuilder &builder, uint32_t threads = 1)
      : files(builder.finish()),
        runner(unwrap(
            Module::fromMemory(files.program, files.weights, {threads}))) {}

  Result<ValueList> run(const ValueList &inputs, size_t method = 0) {
    return runner.run(runner.getProgram().getMethod(method), inputs);
  }

  ProgramFiles files;
  Module runner;
};

Values getFloats(const Value &value) {
  const auto *data = static_cast<const float *>(value.tensor.data);
  return {data, data + getElementCount(value.tensor)};
}

TensorSpec makeVector(Storage storage, int32_t reg) {
  return {storage, {4}, Type::F32, 0, 0, {reg}};
}

Result<ValueList> evaluate(Operator op, int64_t lhs, int64_t rhs) {
  ProgramBuilder b;
  b.addPort("lhs", Storage::Input, Kind::Int, 0);
  b.addPort("rhs", Storage::Input, Kind::Int, 1);
  b.addPort("result", Storage::Output, Kind::Int, 2);
  b.compute(op, 2, 0, 1);
  return Built(b).run({Value::fromInt(lhs), Value::fromInt(rhs)});
}

TEST(Session, ComputesOnRegisters) {
  using O = Operator;
  const std::tuple<O, int64_t, int64_t, int64_t> cases[] = {
      {O::Move, 7, 2, 7},       {O::Add, 7, 2, 9},
      {O::Sub, 7, 2, 5},        {O::Mul, 7, -2, -14},
      {O::FloorDiv, 7, 2, 3},   {O::FloorDiv, -7, 2, -4},
      {O::FloorDiv, -6, 2, -3}, {O::FloorMod, -7, 2, 1},
      {O::FloorMod, 7, -2, -1}, {O::FloorMod, INT64_MIN, -1, 0},
      {O::Min, 7, 2, 2},        {O::Max, 7, 2, 7},
      {O::Equal, 2, 2, 1},      {O::NotEqual, 2, 2, 0},
      {O::Less, 2, 2, 0},       {O::LessEqual, 2, 2, 1}};
  for (auto [op, lhs, rhs, expected] : cases)
    EXPECT_EQ(unwrap(evaluate(op, lhs, rhs))[0].integer, expected)
        << EnumNameOperator(op);
  for (O op : {O::Add, O::Mul, O::FloorDiv})
    EXPECT_TRUE(failsWith(evaluate(op, INT64_MIN, -1).status(), "overflows"));
  EXPECT_EQ(unwrap(evaluate(O::Mul, INT64_MIN / 2, 2))[0].integer, INT64_MIN);
  EXPECT_EQ(unwrap(evaluate(O::Mul, INT64_MIN, 0))[0].integer, 0);
  for (int64_t lhs : {int64_t(-1), int64_t(2), INT64_MIN, INT64_MAX})
    EXPECT_TRUE(
        failsWith(evaluate(O::Mul, lhs, INT64_MIN).status(), "overflows"));
  EXPECT_TRUE(failsWith(evaluate(O::Sub, INT64_MIN, 1).status(), "overflows"));
  EXPECT_TRUE(
      failsWith(evaluate(O::FloorMod, 1, 0).status(), "divided by zero"));
}

TEST(Session, LoopsOverStateThatMethodsShare) {
  ProgramBuilder b;
  b.addState(8);
  uint32_t x = b.addPort("x", {Storage::Input, {2}});
  uint32_t total = b.addTensor({Storage::State, {2}});
  b.addPort("times", Storage::Input, Kind::Int, 0);
  b.constant(1, 1);
  b.compute(Operator::LessEqual, 2, 1, 0);
  b.check(2, "times must be positive");
  uint32_t loop = b.getPosition();
  b.call("add", {{total, x}, {total}});
  b.compute(Operator::Sub, 0, 0, 1);
  b.branch(0, loop);
  b.endMethod("accumulate");
  total = b.addTensor({Storage::State, {2}});
  b.call("copy", {{total}, {b.addPort("total", {Storage::Output, {2}})}});
  b.endMethod("read");

  Built built(b);
  TestTensor step = f32({2}, {1, 10});
  for (int64_t times : {3, 2})
    ASSERT_TRUE(
        succeeds(built.run({step.view(), Value::fromInt(times)}).status()));
  EXPECT_TRUE(failsWith(built.run({step.view(), Value::fromInt(0)}).status(),
                        "times must be positive"));
  EXPECT_EQ(getFloats(unwrap(built.run({}, 1))[0]), (Values{5, 50}));
  built.runner.getSession().resetState();
  EXPECT_EQ(getFloats(unwrap(built.run({}, 1))[0]), (Values{0, 0}));
}

Built buildBoundedAdd() {
  ProgramBuilder b;
  b.addSymbol("n", 0, 1, 4);
  uint32_t lhs = b.addPort("lhs", makeVector(Storage::Input, 0));
  uint32_t rhs = b.addPort("rhs", makeVector(Storage::Input, 0));
  b.call("add",
         {{lhs, rhs}, {b.addPort("sum", makeVector(Storage::Output, 0))}});
  return Built(b);
}

TEST(Session, TakesExtentsFromInputs) {
  Built built = buildBoundedAdd();
  for (int64_t size : {4, 1, 3}) {
    TestTensor x = f32({size}, Values(size, 2));
    EXPECT_EQ(getFloats(unwrap(built.run({x.view(), x.view()}))[0]),
              Values(size, 4));
  }
}

TEST(Session, SaysWhatIsWrongWithAnInput) {
  Built built = buildBoundedAdd();
  TestTensor good = f32({2});
  auto attempt = [&](const Value &value) {
    return built.run({good.view(), value}).status();
  };
  EXPECT_TRUE(failsWith(attempt(f32({5}).view()),
                        "input \"rhs\" must have shape [n=1..4], found [5]"));
  EXPECT_TRUE(failsWith(attempt(f32({0}).view()), "found [0]"));
  EXPECT_TRUE(failsWith(attempt(f32({2, 1}).view()), "found [2, 1]"));
  EXPECT_TRUE(failsWith(attempt(f32({3}).view()), "\"lhs\" makes it 2"));
  EXPECT_TRUE(failsWith(attempt(TestTensor(Type::I32, {2}).view()),
                        "must be float32, found int32"));
  EXPECT_TRUE(
      failsWith(attempt(Value::fromInt(1)), "must be a tensor, found an int"));
  Tensor misaligned = good.view();
  misaligned.data = good.bytes.data() + 1;
  EXPECT_TRUE(failsWith(attempt(misaligned), "aligned to 4 bytes"));
  Method method = built.runner.getProgram().getMethod(0);
  EXPECT_TRUE(
      failsWith(built.runner.getSession().run(method), "\"rhs\" is not bound"));
}

TEST(Session, WritesOnlyWhatFitsInTheCallersBuffer) {
  Built built = buildBoundedAdd();
  Session &session = built.runner.getSession();
  Method method = built.runner.getProgram().getMethod(0);
  TestTensor sum = f32({2});
  ASSERT_TRUE(succeeds(session.bindOutput(method, 0, sum.bytes)));
  auto add = [&](const TestTensor &x) {
    PRECAST_RETURN_IF_ERROR(session.bindInput(method, 0, x.view()));
    PRECAST_RETURN_IF_ERROR(session.bindInput(method, 1, x.view()));
    return session.run(method);
  };
  EXPECT_TRUE(succeeds(add(f32({2}, {1, 2}))));
  EXPECT_EQ(sum.getValues(), (Values{2, 4}));
  EXPECT_TRUE(failsWith(add(f32({3})), "needs 12 bytes, but its buffer has 8"));
  EXPECT_TRUE(
      failsWith(session.getOutput(method, 0).status(), "no run has given"));
}

TEST(Session, ChecksExtentsThatAKernelWrites) {
  ProgramBuilder b;
  uint32_t size = b.addPort("size", {Storage::Input, {}, Type::I32});
  uint32_t x = b.addPort("x", makeVector(Storage::Input, 0));
  b.call("read_scalar", {{size}, {}, {}, {}, {}, {0}});
  b.call("copy", {{x}, {b.addPort("head", makeVector(Storage::Output, 0))}});
  Built built(b);
  TestTensor values = f32({3}, {7, 8, 9});
  auto take = [&](double count) {
    return built.run(
        {TestTensor(Type::I32, {}, {count}).view(), values.view()});
  };
  EXPECT_EQ(getFloats(unwrap(take(2))[0]), (Values{7, 8}));
  EXPECT_TRUE(failsWith(take(4).status(), "\"x\" needs 16 bytes"));
  EXPECT_TRUE(failsWith(take(5).status(), "outside its bounds"));
  EXPECT_TRUE(failsWith(take(-1).status(), "outside its bounds"));
}

TEST(Session, CarriesFloatsAndBoolsInRegisters) {
  ProgramBuilder b;
  b.addPort("real", Storage::Input, Kind::Float, 0);
  b.addPort("flag", Storage::Input, Kind::Bool, 1);
  b.addPort("rounded", Storage::Output, Kind::Float, 2);
  b.addPort("opposite", Storage::Output, Kind::Bool, 3);
  uint32_t single = b.addTensor({Storage::Arena, {1}});
  b.call("fill_scalar", {{}, {single}, {}, {}, {0}});
  b.call("read_scalar", {{single}, {}, {}, {}, {}, {2}});
  b.compute(Operator::Equal, 3, 1, 7);
  ValueList outputs =
      unwrap(Built(b).run({Value::fromFloat(0.1), Value::fromBool(false)}));
  EXPECT_EQ(outputs[0].real, double(0.1f));
  EXPECT_EQ(outputs[1].integer, 1);
}

/// A session in the caller's own memory and environment.
struct Embedded {
  Embedded(ProgramBuilder &builder, const Environment &environment)
      : files(builder.finish()),
        loaded(unwrap(LoadedProgram::fromMemory(files.program, files.weights))),
        memory(unwrap(Buffer::allocate(1 << 14))),
        session(Session::create(loaded.get(), environment, memory)) {}

  Status run() { return session->run(loaded.get().getMethod(0)); }

  ProgramFiles files;
  LoadedProgram loaded;
  Buffer memory;
  Result<Session> session;
};

TEST(Session, NeedsExactlyTheMemoryThatItStates) {
  ProgramBuilder b;
  b.addState(100);
  Embedded embedded(b, {});
  const Program &program = embedded.loaded.get();
  MemoryNeeds needs = unwrap(Session::getMemoryNeeds(program, {}));
  EXPECT_EQ(needs.state, 128u);
  EXPECT_EQ(needs.arena, 1024u);
  Buffer exact = unwrap(Buffer::allocate(needs.getTotal()));
  EXPECT_TRUE(succeeds(Session::create(program, {}, exact).status()));
  EXPECT_TRUE(failsWith(
      Session::create(program, {}, {exact.data(), exact.size() - 1}).status(),
      "but was given"));
}

TEST(Session, RefusesAtCreationWhatCouldNotRun) {
  auto create = [](const char *kernel, int64_t size) {
    ProgramBuilder b;
    uint32_t x = b.addTensor({Storage::Arena, {2}});
    b.call(kernel, {{x}, {b.addTensor({Storage::Arena, {size}})}});
    return Status(Embedded(b, {{&kernels::kSqrt, 1}, {}}).session.status());
  };
  EXPECT_TRUE(succeeds(create("sqrt", 2)));
  EXPECT_TRUE(
      failsWith(create("sqrt", 3), "sqrt: the output must have shape [2]"));
  EXPECT_TRUE(
      failsWith(create("tanh", 2), "needs the portable kernel \"tanh\""));
}

TEST(Session, StopsAnEndlessLoop) {
  ProgramBuilder b;
  b.branch(-1, 0);
  EXPECT_TRUE(failsWith(Embedded(b, {{}, {}, nullptr, 50}).run(),
                        "limit of 50 loop trips"));
}

/// Counts its live instances. A blob of 0 finds no device, and one of 255 is
/// malformed.
class CountingBackend final : public Backend {
public:
  const char *getName() const override { return "counting"; }
  Status checkAvailable(Span<const uint8_t>) const override { return {}; }
  DelegateNeeds getNeeds(Span<const uint8_t>) const override {
    return {1, 0, 1};
  }

  Status init(const DelegateSource &source, void *instance) const override {
    Span<const uint8_t> blob = source.blob;
    data.assign(source.data.begin(), source.data.end());
    if (blob[0] == 255)
      return Status(StatusCode::InvalidFile, "malformed");
    if (blob[0] == 0)
      return Status(StatusCode::Unsupported, "no device");
    *static_cast<uint8_t *>(instance) = blob[0];
    ++live;
    return {};
  }

  Status execute(void *instance, const DelegateCall &call) const override {
    outputExtent = call.outputs[0].extents[0];
    call.scalars[call.readCount] =
        call.scalars[0] + *static_cast<uint8_t *>(instance);
    return {};
  }

  void destroy(void *) const override { --live; }

  mutable Bytes data;
  mutable int live = 0;
  mutable int64_t outputExtent = 0;
};

TEST(Backend, MayDecideTheExtentOfItsOutput) {
  CountingBackend backend;
  const Backend *backends[] = {&backend};
  ProgramBuilder b;
  b.addDelegate("counting", {2});
  b.constant(0, 1);
  b.callDelegate(
      0, 0,
      {{}, {b.addPort("y", makeVector(Storage::Output, 1))}, {}, {}, {0}, {1}});
  Embedded embedded(b, {{}, backends});
  Method method = embedded.loaded.get().getMethod(0);
  TestTensor y = f32({4});
  ASSERT_TRUE(succeeds(embedded.session->bindOutput(method, 0, y.bytes)));
  ASSERT_TRUE(succeeds(embedded.run()));
  EXPECT_EQ(backend.outputExtent, 4);
  EXPECT_EQ(unwrap(embedded.session->getOutput(method, 0)).tensor.extents[0],
            3);
}

TEST(Backend, GetsItsPartOfTheWeights) {
  CountingBackend backend;
  const Backend *backends[] = {&backend};
  ProgramBuilder b;
  b.addConstant(f32({2}, {1, 2}));
  b.addDelegate("counting", {1}, {7, 8, 9});
  EXPECT_TRUE(succeeds(Embedded(b, {{}, backends}).session.status()));
  EXPECT_EQ(backend.data, Bytes({7, 8, 9}));

  for (uint64_t skew : {uint64_t(1), uint64_t(64), uint64_t(0) - 128}) {
    ProgramBuilder skewed;
    skewed.dataSkew = skew;
    skewed.addDelegate("counting", {1}, Bytes(64));
    ProgramFiles files = skewed.finish();
    EXPECT_TRUE(failsWith(
        LoadedProgram::fromMemory(files.program, files.weights).status(),
        "its data is not within the weights"));
  }
}

TEST(Backend, MayBeAbsentIfItIsOptional) {
  CountingBackend backend;
  const Backend *backends[] = {&backend};
  {
    ProgramBuilder b;
    b.addDelegate("counting", {1}, {}, /*isOptional=*/true);
    b.addDelegate("counting", {0}, {}, /*isOptional=*/true);
    b.addDelegate("unknown", {1}, {}, /*isOptional=*/true);
    for (uint32_t index = 0; index < 3; ++index) {
      b.isAvailable(index, index);
      b.addPort("has", Storage::Output, Kind::Bool, index);
    }
    Embedded embedded(b, {{}, backends});
    ASSERT_TRUE(succeeds(embedded.run()));
    const Session &session = *embedded.session;
    Method method = embedded.loaded.get().getMethod(0);
    ASSERT_EQ(session.getDelegateCount(), 3u);
    for (size_t index = 0; index < 3; ++index) {
      EXPECT_EQ(unwrap(session.getOutput(method, index)).integer, index == 0);
      EXPECT_EQ(session.getDelegate(index).isLoaded, index == 0);
    }
    EXPECT_STREQ(session.getDelegate(0).reason, "");
    EXPECT_STREQ(session.getDelegate(1).reason, "no device");
    EXPECT_STREQ(session.getDelegate(2).reason,
                 "the program needs the backend \"unknown\", which this "
                 "application does not include");
    EXPECT_EQ(backend.live, 1);
  }
  EXPECT_EQ(backend.live, 0);
}

TEST(Backend, ThatIsOptionalExcusesNoFault) {
  CountingBackend backend;
  const Backend *backends[] = {&backend};
  ProgramBuilder malformed;
  malformed.addDelegate("counting", {255}, {}, /*isOptional=*/true);
  EXPECT_TRUE(failsWith(Embedded(malformed, {{}, backends}).session.status(),
                        "malformed"));

  ProgramBuilder unguarded;
  unguarded.addDelegate("counting", {0}, {}, /*isOptional=*/true);
  unguarded.callDelegate(0, 0, {});
  EXPECT_TRUE(failsWith(Embedded(unguarded, {{}, backends}).run(),
                        "its delegate is not loaded: no device"));

  for (int64_t delegate : {int64_t(-1), int64_t(1), int64_t(1) << 32}) {
    ProgramBuilder b;
    b.addDelegate("counting", {1});
    b.isAvailable(0, delegate);
    ProgramFiles files = b.finish();
    EXPECT_TRUE(failsWith(
        LoadedProgram::fromMemory(files.program, files.weights).status(),
        "its delegate does not exist"));
  }
}

TEST(Backend, IsDestroyedOnEveryPath) {
  CountingBackend backend;
  const Backend *backends[] = {&backend};
  auto create = [&](const char *name, uint8_t blob, uint32_t entry) {
    ProgramBuilder b;
    b.addDelegate("counting", {1});
    b.addDelegate(name, {blob});
    b.callDelegate(1, entry, {});
    Embedded embedded(b, {{}, backends});
    EXPECT_EQ(backend.live, embedded.session.ok() ? 2 : 0);
    return Status(embedded.session.status());
  };
  EXPECT_TRUE(succeeds(create("counting", 1, 0)));
  EXPECT_TRUE(failsWith(create("counting", 0, 0), "no device"));
  EXPECT_TRUE(failsWith(create("counting", 1, 1), "no entry point 1"));
  EXPECT_TRUE(failsWith(create("cpu", 1, 0), "needs the backend \"cpu\""));
  EXPECT_EQ(backend.live, 0);
}

struct ImageSpec {
  Bytes build() const {
    flatbuffers::FlatBufferBuilder builder;
    std::vector<flatbuffers::Offset<schema::cpu::Image>> images;
    for (const ImageSpec *each = this; each; each = each->next) {
      auto names = builder.CreateVectorOfStrings(each->features);
      auto target = builder.CreateString("future");
      auto family = builder.CreateString(each->architecture);
      auto bytes = builder.CreateVector(each->code);
      images.push_back(schema::cpu::CreateImage(
          builder, target, family, names, bytes,
          builder.CreateVectorOfStructs(each->kernels)));
    }
    schema::cpu::FinishLibraryBuffer(
        builder,
        schema::cpu::CreateLibraryDirect(builder, abiVersion, &images));
    return {builder.GetBufferPointer(),
            builder.GetBufferPointer() + builder.GetSize()};
  }

  uint32_t abiVersion = 1;
  const char *architecture = getCpuArchitecture();
  std::vector<std::string> features = {};
  Bytes code = {};
  std::vector<schema::cpu::Kernel> kernels = {};
  const ImageSpec *next = nullptr;
};

TEST(CpuBackend, SaysWhyItCannotRunAnImage) {
  auto check = [](const ImageSpec &image) {
    return cpu::getBackend().checkAvailable(image.build());
  };
  const char *host = getCpuArchitecture();
  EXPECT_TRUE(succeeds(check({})));
  EXPECT_TRUE(failsWith(check({9}), "ABI version 9"));
  EXPECT_TRUE(failsWith(check({1, "vax"}), "compiled for vax"));
  EXPECT_TRUE(failsWith(check({1, host, {"warp", "fold"}}),
                        "compiled for future, and this CPU lacks warp, fold"));
  EXPECT_TRUE(failsWith(check({1, host, {}, {0}, {{1, 1, 0}}}), "malformed"));

  ImageSpec plain, lesser{1, host, {"fold"}};
  EXPECT_TRUE(succeeds(check({1, host, {"warp"}, {}, {}, &plain})));
  EXPECT_TRUE(succeeds(check({1, "vax", {}, {}, {}, &plain})));
  EXPECT_TRUE(failsWith(check({1, host, {"warp", "fold"}, {}, {}, &lesser}),
                        "lacks fold"));
  EXPECT_TRUE(
      failsWith(check({1, host, {}, {0}, {{0, 1, 0}}, &plain}), "malformed"));
}

#if defined(__x86_64__)
TEST(CpuBackend, RunsMachineCodeOnEveryItem) {
  constexpr int64_t kItems = 1000;
  ImageSpec image;
  image.code = {
      0x48, 0x8b, 0x3f,       // mov (%rdi), %rdi       the first buffer
      0x49, 0x89, 0x10,       // mov %rdx, (%r8)        each item goes through
      0x49, 0x8b, 0x00,       // mov (%r8), %rax        the scratch
      0x48, 0x89, 0x04, 0xd7, // mov %rax, (%rdi,%rdx,8)
      0x48, 0xff, 0xc2,       // inc %rdx
      0x48, 0x39, 0xca,       // cmp %rcx, %rdx
      0x7c, 0xee,             // jl to the second instruction
      0x8b, 0x06,             // mov (%rsi), %eax       return the first scalar
      0xc3};
  image.kernels = {{0, kItems, 8}};
  for (uint32_t threads : {1, 3}) {
    ProgramBuilder b;
    b.addDelegate("cpu", image.build());
    b.addPort("status", Storage::Input, Kind::Int, 0);
    uint32_t y = b.addPort("y", {Storage::Output, {kItems}, Type::I64});
    uint32_t workspace = b.addTensor({Storage::Arena, {1}, Type::I64});
    b.callDelegate(0, 0, {{}, {y, workspace}, {}, {}, {0}});
    Built built(b, threads);
    EXPECT_EQ(built.runner.getMemoryNeeds().scratch, 64 * (threads - 1));
    Tensor output = unwrap(built.run({Value::fromInt(0)}))[0].tensor;
    for (int64_t item = 0; item < kItems; ++item)
      ASSERT_EQ(static_cast<int64_t *>(output.data)[item], item);
    EXPECT_TRUE(failsWith(built.run({Value::fromInt(5)}).status(), "code 5"));
  }
}
#endif

} // namespace
} // namespace precast::test
