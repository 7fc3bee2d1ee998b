// How precast-run chooses a qnn driver, and what it says of it.

#include "runtime/backends/qnn/Socs.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "test/runtime/QnnPrograms.h"

#include <sys/wait.h>

namespace precast::test {
namespace {

struct Outcome {
  int status;
  std::string output;
  std::string error;
};

Outcome invoke(const ProgramFiles &files, const std::string &flags,
               const TemporaryFolder &folder = {},
               const std::string &variables = "") {
  folder.write("model.precast", files.program);
  folder.write("model.weights", files.weights);
  std::string command = "cd '" + folder.getPath("") + "' && " + variables +
                        " '" PRECAST_RUN "' model.precast --json " + flags +
                        " >output 2>error";
  // NOLINTNEXTLINE(bugprone-command-processor): the command is this test's own.
  int status = std::system(command.c_str());
  Bytes output = folder.read("output"), error = folder.read("error");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          {output.begin(), output.end()},
          {error.begin(), error.end()}};
}

testing::AssertionResult has(const std::string &text, const char *part) {
  return text.find(part) != std::string::npos
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << text;
}

TEST(QnnCommand, PrefersTheAlternativeToTheSimulator) {
  Outcome alone = invoke(buildDifference({}, false), "");
  EXPECT_TRUE(
      has(alone.output,
          R"("qnn_driver": "sim", "qnn_reason": "the program has no context)"));
  EXPECT_TRUE(
      has(alone.error,
          "ran on the simulator, not on an NPU: the program has no context"));

  ProgramFiles fleet = buildDifference({}, true);
  Outcome alternative = invoke(fleet, "");
  EXPECT_TRUE(has(alternative.output, R"("qnn_driver": "cpu")"));
  EXPECT_TRUE(
      has(alternative.output,
          R"("optional": true, "loaded": false, "reason": "the program)"));
  EXPECT_TRUE(has(alternative.error, "cpu alternative ran"));
  EXPECT_TRUE(has(invoke(fleet, "--qnn-driver sim").output,
                  R"("qnn_driver": "sim", "delegates")"));
}

TEST(QnnCommand, RefusesWhenANamedDriverCannotRun) {
  for (bool hasAlternative : {false, true}) {
    Outcome outcome =
        invoke(buildDifference({}, hasAlternative), "--qnn-driver htp");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(has(outcome.error, "compile with --qnn-context"));
  }
}

TEST(QnnCommand, DumpsRealValuesByPattern) {
  QnnGraph graph = {
      {{Role::Static, DataType::Float32, {2}},
       {Role::Native, DataType::UFixedPoint8, {2}, 0, {0.5f}, {-10}},
       {Role::AppRead, DataType::Float32, {2}}},
      {{"Quantize", {0}, {1}}, {"Dequantize", {1}, {2}}},
      2};
  graph.tensors[0].owned = f32({2}, {1.1, -2.4}).bytes;
  graph.tensors[1].name = "/blocks[0]/rounded";
  ProgramBuilder b;
  b.addDelegate("qnn", graph.serialize());
  b.callDelegate(0, 0,
                 {{},
                  {b.addPort("y", {Storage::Output, {2}}),
                   b.addTensor({Storage::Arena, {1}})}});
  ProgramFiles files = b.finish();

  TemporaryFolder folder;
  auto dump = [&](const std::string &flags) {
    EXPECT_EQ(invoke(files, "--qnn-dump dump.npz " + flags, folder).status, 0);
    return unwrap(runtime::numpy::readArrays(folder.getPath("dump.npz")));
  };
  EXPECT_EQ(dump("").size(), 2u);
  std::vector<runtime::numpy::Array> arrays =
      dump("--qnn-dump-tensor '/blocks[0]/*'");
  ASSERT_EQ(arrays.size(), 1u);
  EXPECT_EQ(arrays[0].name, "/blocks[0]/rounded");
  const runtime::Buffer &storage = arrays[0].storage;
  EXPECT_EQ(Bytes(storage.data(), storage.data() + storage.size()),
            f32({2}, {1, -2.5}).bytes);

  EXPECT_TRUE(
      has(invoke(files, "--qnn-dump dump.npz --qnn-dump-tensor typo").error,
          "matches \"typo\""));
  EXPECT_EQ(invoke(files, "--qnn-dump dump.npz --qnn-driver htp").status, 2);
  EXPECT_EQ(invoke(files, "--qnn-dump dump.npz --outputs ./dump.npz").status,
            2);
}

TEST_F(Htp, IsTheDefaultOfTheCommandAndPrintsNothingOfItsOwn) {
  ProgramFiles files = buildDifference(
      writeContexts({{"SM8650", unwrap(build(writeOnnx("Sub")))}}), true);
  Outcome outcome =
      invoke(files, "--qnn-soc SM8650 --qnn-performance-mode burst --bench 2");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.output.front(), '{');
  EXPECT_EQ(outcome.output.find('\n'), outcome.output.size() - 1);
  EXPECT_TRUE(has(outcome.output,
                  runtime::qnn::kHtpIsEmulated
                      ? R"("qnn_driver": "htp", "qnn_device": "emulator")"
                      : R"("qnn_driver": "htp", "qnn_device": "npu")"));
  // One note is of the random inputs, and the other of the driver.
  EXPECT_EQ(std::count(outcome.error.begin(), outcome.error.end(), '\n'), 2)
      << outcome.error;
  EXPECT_TRUE(has(invoke(files, "--qnn-soc SM8650 --qnn-libs .").error,
                  "that could not load: there is no "
                  "libonnxruntime_providers_qnn.so in ."));
}

TEST_F(Htp, IsFoundByTheLoaderOnARelativePath) {
  namespace fs = std::filesystem;
  runtime::qnn::Libraries found = unwrap(runtime::qnn::findLibraries(""));
  TemporaryFolder folder;
  fs::create_symlink(found.onnxRuntime, folder.getPath("libonnxruntime.so"));
  fs::create_directory_symlink(fs::path(found.plugIn).parent_path(),
                               folder.getPath("qnn"));
  Outcome outcome = invoke(
      buildDifference(
          writeContexts({{"SM8650", unwrap(build(writeOnnx("Sub")))}}), false),
      "--qnn-driver htp --qnn-soc SM8650", folder,
      "PRECAST_QNN_LIBS= LD_LIBRARY_PATH=.:qnn");
  EXPECT_EQ(outcome.status, 0) << outcome.error;
}

} // namespace
} // namespace precast::test
