// The htp driver, and the choice of a driver. The tests of the Htp suite need
// PRECAST_QNN_LIBS to name Qualcomm's libraries.

#include "precast/runtime.h"
#include "runtime/backends/qnn/Socs.h"
#include "runtime/backends/qnn/htp/ChildProcess.h"
#include "runtime/backends/qnn/htp/Complaints.h"
#include "runtime/backends/qnn/htp/Contexts.h"
#include "runtime/backends/qnn/htp/Libraries.h"
#include "runtime/extensions/Module.h"
#include "test/runtime/OnnxModel.h"
#include "test/runtime/QnnPrograms.h"

#include <csignal>
#include <thread>

namespace precast::test {
namespace {

using namespace runtime;
namespace fs = std::filesystem;

Result<Module> open(const ProgramFiles &files, const qnn::Options &options) {
  ModuleOptions all;
  all.qnn = options;
  return Module::fromMemory(files.program, files.weights, all);
}

Values run(Module &module, const Values &a = {5, 6, 7, 8}) {
  TestTensor lhs = f32({4}, a), rhs = f32({4}, {1, 2, 4, 8}), result = f32({4});
  EXPECT_TRUE(
      succeeds(module.run("forward", {lhs.view(), rhs.view()}, {result.bytes})
                   .status()));
  return result.getValues();
}

const Values kDifference = {4, 4, 3, 0}, kSum = {6, 8, 11, 16};

TEST(QnnDriver, IsTheSimulatorOnlyOnRequest) {
  ProgramFiles files = buildDifference({}, false);
  EXPECT_TRUE(
      failsWith(open(files, {}).status(), "compile with --qnn-context"));
  Module module = unwrap(open(files, {qnn::Driver::Simulator}));
  EXPECT_EQ(run(module), kDifference);
}

TEST(QnnDriver, GivesWayToTheAlternativeAndSaysWhy) {
  ProgramFiles files = buildDifference({}, true);
  Module module = unwrap(open(files, {}));
  EXPECT_EQ(run(module), kSum);
  ASSERT_EQ(module.getDelegates().size(), 1u);
  EXPECT_FALSE(module.getDelegates()[0].isLoaded);
  EXPECT_TRUE(std::strstr(module.getDelegates()[0].reason, "--qnn-context"));
}

TEST(QnnDriver, IsKeptByASharedModule) {
  ProgramFiles files = buildDifference(writeContexts({{}}), true);
  Module simulated =
      unwrap(unwrap(open(files, {qnn::Driver::Simulator})).share());
  EXPECT_EQ(run(simulated), kDifference);

  auto findReason = [](const Module &first) -> std::string {
    return unwrap(unwrap(first.share()).share()).getDelegates()[0].reason;
  };
  std::string soc = "SM8350";
  Module elsewhere = unwrap(open(files, {qnn::Driver::Htp, "", soc}));
  soc.assign("SM8650");
  EXPECT_EQ(findReason(elsewhere), elsewhere.getDelegates()[0].reason);
  Module lost = unwrap(open(files, {qnn::Driver::Htp, "nowhere", soc}));
  EXPECT_EQ(findReason(lost), lost.getDelegates()[0].reason);

  ModuleOptions options;
  options.allowMachineCode = false;
  Module wary =
      unwrap(Module::fromMemory(files.program, files.weights, options));
  EXPECT_NE(findReason(wary).find("application refuses"), std::string::npos);
}

TEST(QnnDriver, IsChosenThroughTheCApi) {
  ProgramFiles files = buildDifference({}, true);
  precast_program *program = nullptr;
  ASSERT_EQ(
      precast_program_load_memory(files.program.data(), files.program.size(),
                                  files.weights.data(), files.weights.size(), 0,
                                  &program, nullptr),
      PRECAST_OK);
  auto findReason = [&](const precast_session_options &options) {
    precast_session *session = nullptr;
    precast_error error;
    if (precast_session_create(program, &options, &session, &error))
      return "error: " + std::string(error.message);
    precast_delegate_info info = {};
    info.struct_size = sizeof(info);
    EXPECT_EQ(precast_session_delegate_count(session), 1u);
    EXPECT_EQ(precast_session_describe_delegate(session, 1, &info, nullptr),
              PRECAST_INVALID_ARGUMENT);
    EXPECT_EQ(precast_session_describe_delegate(session, 0, &info, nullptr),
              PRECAST_OK);
    EXPECT_STREQ(info.backend, "qnn");
    EXPECT_TRUE(info.is_optional);
    std::string reason = info.is_loaded ? "loaded" : info.reason;
    precast_session_release(session);
    return reason;
  };
  precast_session_options options = {};
  options.struct_size = sizeof(options);
  options.qnn_driver = PRECAST_QNN_DRIVER_SIM;
  EXPECT_EQ(findReason(options), "loaded");
  options.qnn_soc = "SM8350";
  EXPECT_EQ(
      findReason(options),
      "this SoC is SM8350, but the program was compiled for SM8650, SM8550");
  options.qnn_performance_mode =
      PRECAST_QNN_PERFORMANCE_EXTREME_POWER_SAVER + 1;
  EXPECT_EQ(findReason(options), "error: unknown qnn performance mode 10");
  precast_program_release(program);
}

TEST(QnnDriver, CountsAContextAsMachineCode) {
  ProgramFiles files = buildDifference(writeContexts({{}}), false);
  ModuleOptions options;
  options.allowMachineCode = false;
  EXPECT_TRUE(failsWith(
      Module::fromMemory(files.program, files.weights, options).status(),
      "which this application refuses"));
}

TEST(QnnContexts, AreChosenBySocAndChecked) {
  Bytes blob = describeDifference().serialize();
  auto choose = [&](const Bytes &data, const char *soc) -> std::string {
    Result<qnn::ChosenContext> chosen =
        qnn::chooseContext(*schema::qnn::GetGraph(blob.data()), data, soc);
    return chosen.ok() ? chosen->context->soc()->c_str()
                       : chosen.status().message();
  };
  Bytes both = writeContexts({{"SM8550"}, {}});
  EXPECT_EQ(choose(both, "SM8650"), "SM8650");
  EXPECT_EQ(choose(both, "sm8550-AC"), "SM8550");
  if (qnn::kHtpIsEmulated) {
    EXPECT_EQ(choose(both, ""), "SM8550");
  }
  EXPECT_EQ(
      choose(both, "SM8750"),
      "this SoC is SM8750, but the program was compiled for SM8650, SM8550");
  EXPECT_EQ(choose(writeContexts({{}}), "SM8550"),
            "the program has no context binary for SM8550; compile with "
            "--qnn-context");
  EXPECT_EQ(choose(writeContexts({{"SM8650", {}, 16}}), "SM8650"),
            "the context was built for 16 MB of VTCM, but SM8650 has 8 MB");
  EXPECT_EQ(choose(writeContexts({{"SM8650", {}, 8, 4}}), "SM8650"),
            "the context has finalization level 4, and the greatest is 3");
}

TEST(QnnContexts, ThatAreMalformedAreNotExcusedByAnAlternative) {
  Bytes cut = writeContexts({{}});
  cut.resize(cut.size() / 2);
  for (const Bytes &data : {cut, Bytes(64, 0xff), writeContexts({})})
    EXPECT_TRUE(failsWith(open(buildDifference(data, true), {}).status(),
                          "contexts are malformed"));
}

TEST(QnnLibraries, AreFoundInWheelsAndInOneFolder) {
  TemporaryFolder folder;
  auto add = [&](const std::string &name) {
    fs::create_directories(fs::path(folder.getPath(name)).parent_path());
    return fs::canonical(folder.write(name, {})).string();
  };
  auto find = [&](const char *name) {
    return qnn::findLibraries(folder.getPath(name));
  };
  EXPECT_TRUE(failsWith(find("site").status(),
                        "no libonnxruntime_providers_qnn.so in"));
  std::string plugIn =
      add("site/onnxruntime_qnn/libonnxruntime_providers_qnn.so");
  EXPECT_TRUE(failsWith(find("site").status(), "no libQnnHtp.so in"));
  std::string htp = add("site/onnxruntime_qnn/libQnnHtp.so");
  add("site/onnxruntime/capi/libonnxruntime_providers_shared.so");
  EXPECT_TRUE(failsWith(find("site").status(), "no libonnxruntime.so in"));
  std::string ort = add("site/onnxruntime/capi/libonnxruntime.so.1.32.0");
  for (const char *name :
       {"site", "site/onnxruntime_qnn", "site/onnxruntime_qnn/"}) {
    qnn::Libraries found = unwrap(find(name));
    EXPECT_EQ(found.onnxRuntime, ort);
    EXPECT_EQ(found.plugIn, plugIn);
    EXPECT_EQ(found.htp, htp);
  }
  add("flat/libonnxruntime_providers_qnn.so");
  add("flat/libQnnHtp.so");
  std::string flat = add("flat/libonnxruntime.so");
  EXPECT_EQ(unwrap(find("flat")).onnxRuntime, flat);
}

#if PRECAST_HAS_HTP
TEST(ChildProcess, TurnsADeathIntoAnError) {
  EXPECT_EQ(
      unwrap(qnn::runInChildProcess("it", [] { return Bytes(1 << 20, 7); })),
      Bytes(1 << 20, 7));
  auto endWith = [](void (*end)()) {
    return Status(qnn::runInChildProcess("it", [&] {
                    end();
                    return Status(StatusCode::NotFound, "it went on");
                  }).status());
  };
  EXPECT_TRUE(failsWith(endWith([] {}), "it went on"));
  EXPECT_TRUE(failsWith(endWith([] { std::raise(SIGSEGV); }),
                        "it crashed: Segmentation fault"));
  EXPECT_TRUE(
      failsWith(endWith([] { std::_Exit(3); }), "exited with status 3"));
}

TEST(QnnComplaints, SayEachCauseOnce) {
  qnn::takeComplaints("");
  qnn::noteComplaint("no backend.\n", /*isError=*/true);
  qnn::noteComplaint("started", /*isError=*/false);
  EXPECT_EQ(qnn::takeComplaints("failed with: no backend"), "no backend");
  qnn::noteComplaint("no backend", /*isError=*/true);
  EXPECT_EQ(qnn::takeComplaints("no session"), "no backend; no session");
  EXPECT_EQ(qnn::takeComplaints(""), "");
}
#else
TEST(QnnContexts, CannotBeBuiltWithoutTheDriver) {
  EXPECT_TRUE(failsWith(qnn::buildContext({}).status(),
                        "this build has no htp driver"));
}
#endif

TEST_F(Htp, BuildsTheSameBytesAgainAndInSilence) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Result<qnn::BuiltContext> first = build(writeOnnx("Sub"));
  EXPECT_EQ(testing::internal::GetCapturedStderr() +
                testing::internal::GetCapturedStdout(),
            "");
  ASSERT_TRUE(succeeds(first.status()));
  EXPECT_EQ(first->sdkVersion.substr(0, 3), "v2.");
  EXPECT_TRUE(unwrap(build(writeOnnx("Sub"))).model == first->model);
  EXPECT_FALSE(unwrap(build(writeOnnx("Sub"), kSm8550)).model == first->model);
}

TEST_F(Htp, GivesTheReasonForARefusal) {
  OnnxModel model;
  model.addInput("x", OnnxType::F32, {2, 2});
  model.addOutput("y", OnnxType::F32, {});
  model.addNode("Det", {"x"}, "y");
  EXPECT_TRUE(
      failsWith(build(model.serialize()).status(),
                "Det \"y_node\": Operators of type `Det` are not supported"));
  EXPECT_TRUE(failsWith(build({1, 2, 3}).status(), "protobuf"));
}

TEST_F(Htp, RunsTheContextOfItsSoc) {
  // The second context disagrees with the graph, to show that it is what runs.
  ProgramFiles files = buildDifference(
      writeContexts({{"SM8650", unwrap(build(writeOnnx("Sub")))},
                     {"SM8550", unwrap(build(writeOnnx("Mul"), kSm8550))}}),
      true);
  Module first = unwrap(open(
      files, {qnn::Driver::Htp, "", "SM8650", qnn::PerformanceMode::Burst}));
  Module second = unwrap(open(files, {qnn::Driver::Htp, "", "SM8550"}));
  Module other = unwrap(open(files, {qnn::Driver::Htp, "", "SM8350"}));
  auto expectNear = [](const Values &actual, const Values &expected) {
    for (size_t index = 0; index < expected.size(); ++index)
      EXPECT_NEAR(actual[index], expected[index], 0.01);
  };
  expectNear(run(first), kDifference);
  expectNear(run(second), {5, 12, 28, 64});
  expectNear(run(first, {0, 0, 0, 0}), {-1, -2, -4, -8});
  EXPECT_EQ(run(other), kSum);
}

TEST_F(Htp, ServesSessionsOnSeveralThreads) {
  qnn::BuiltContext built = unwrap(build(writeOnnx("Sub")));
  ProgramFiles good =
      buildDifference(writeContexts({{"SM8650", built}}), false);
  ProgramFiles bad = buildDifference(
      writeContexts({{"SM8650", {{1, 2, 3}, built.sdkVersion}}}), false);
  qnn::Options options = {qnn::Driver::Htp, "", "SM8650"};
  auto work = [&](double value) {
    for (int round = 0; round < 2; ++round) {
      Module module = unwrap(open(good, options));
      for (int repeat = 0; repeat < 10; ++repeat) {
        EXPECT_NEAR(run(module, Values(4, value))[0], value - 1, 0.01);
        EXPECT_TRUE(failsWith(open(bad, options).status(), "protobuf"));
      }
    }
  };
  std::vector<std::thread> threads;
  for (double value : {2, 3, 4, 5})
    threads.emplace_back(work, value);
  for (std::thread &thread : threads)
    thread.join();
}

TEST_F(Htp, RefusesAContextThatDoesNotFit) {
  auto load = [](const qnn::BuiltContext &built) {
    return Status(
        open(buildDifference(writeContexts({{"SM8650", built}}), false),
             {qnn::Driver::Htp, "", "SM8650"})
            .status());
  };
  qnn::BuiltContext built = unwrap(build(writeOnnx("Sub")));
  EXPECT_TRUE(succeeds(load({built.model, built.sdkVersion + "7"})));
  EXPECT_TRUE(failsWith(load({built.model, "v2.1.0.1"}),
                        "built by QNN v2.1.0, but the libraries are QNN v2."));
  EXPECT_TRUE(failsWith(load({{1, 2, 3}, built.sdkVersion}),
                        "cannot load the context for SM8650"));

  OnnxModel longer;
  longer.addInput("a", OnnxType::F32, {8});
  longer.addInput("b", OnnxType::F32, {8});
  longer.addOutput("z", OnnxType::F32, {8});
  longer.addNode("Sub", {"a", "b"}, "z");
  EXPECT_TRUE(failsWith(
      load(unwrap(build(longer.serialize()))),
      "is float32 [4], but its context has ONNX type 1 and shape [8]"));
}

/// Runs a model of one input and one output, for a graph that has only those.
Values runModel(const OnnxModel &model, const TestTensor &input,
                DataType inputType, const TestTensor &output,
                DataType outputType) {
  auto getDimensions = [](const Ints &shape) {
    return shape.empty() ? std::vector<uint32_t>{1}
                         : std::vector<uint32_t>(shape.begin(), shape.end());
  };
  QnnGraph graph = {{{Role::AppWrite, inputType, getDimensions(input.shape)},
                     {Role::AppRead, outputType, getDimensions(output.shape)}},
                    {{"Cast", {0}, {1}}}};
  Bytes onnx = model.serialize();
  ProgramBuilder b;
  b.addDelegate(
      "qnn", graph.serialize(),
      writeContexts(
          {{"SM8650", unwrap(qnn::buildContext({onnx, 57, 75, 0, 0, ""}))}}));
  b.callDelegate(
      0, 0,
      {{b.addPort("x", {Storage::Input, input.shape, input.type})},
       {b.addPort("y", {Storage::Output, output.shape, output.type})}});
  ProgramFiles files = b.finish();
  TestTensor result = output;
  EXPECT_TRUE(succeeds(unwrap(open(files, {qnn::Driver::Htp, "", "SM8650"}))
                           .run("forward", {input.view()}, {result.bytes})
                           .status()));
  if (result.type == Type::Bool)
    result.type = Type::U8;
  return result.getValues();
}

TEST_F(Htp, TakesQuantizedInputs) {
  const std::tuple<OnnxType, Type, DataType> types[] = {
      {OnnxType::U8, Type::U8, DataType::UInt8},
      {OnnxType::I8, Type::I8, DataType::Int8},
      {OnnxType::U16, Type::U16, DataType::UInt16},
      {OnnxType::I16, Type::I16, DataType::Int16}};
  for (auto [onnx, type, qnnType] : types) {
    OnnxModel model;
    model.addInput("x", onnx, {2, 2});
    model.addOutput("y", onnx, {2, 2});
    model.addScalar("scale", OnnxType::F32, f32({}, {0.5}).bytes);
    model.addScalar("zero", onnx, TestTensor(type, {}, {0}).bytes);
    model.addNode("DequantizeLinear", {"x", "scale", "zero"}, "real");
    model.addNode("Transpose", {"real"}, "moved");
    model.addNode("QuantizeLinear", {"moved", "scale", "zero"}, "y");
    EXPECT_EQ(runModel(model, {type, {2, 2}, {1, 2, 3, 100}}, qnnType,
                       {type, {2, 2}}, qnnType),
              (Values{1, 3, 2, 100}));
  }
}

TEST_F(Htp, TakesIntegersBoolsAndScalars) {
  auto cast = [](OnnxType from, OnnxType to, const Ints &shape) {
    OnnxModel model;
    model.addInput("x", from, shape);
    model.addOutput("y", to, shape);
    model.addNode("Cast", {"x"}, "y", "to", uint64_t(to));
    return model;
  };
  EXPECT_EQ(runModel(cast(OnnxType::I64, OnnxType::I32, {2}),
                     {Type::I64, {2}, {-3, 70000}}, DataType::Int64,
                     {Type::I32, {2}}, DataType::Int32),
            (Values{-3, 70000}));
  EXPECT_EQ(runModel(cast(OnnxType::I32, OnnxType::I64, {}),
                     {Type::I32, {}, {-9}}, DataType::Int32, {Type::I64, {}},
                     DataType::Int64),
            (Values{-9}));
  OnnxModel negation;
  negation.addInput("x", OnnxType::Bool, {2});
  negation.addOutput("y", OnnxType::Bool, {2});
  negation.addNode("Not", {"x"}, "y");
  TestTensor flags(Type::Bool, {2});
  flags.bytes = {1, 0};
  EXPECT_EQ(runModel(negation, flags, DataType::Bool8, flags, DataType::Bool8),
            (Values{0, 1}));
}

} // namespace
} // namespace precast::test
