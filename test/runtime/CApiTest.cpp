// Programs and sessions through the C API.

#include "precast/runtime.h"
#include "test/runtime/ProgramBuilder.h"

#include <fcntl.h>

extern "C" precast_status runSquares(const char *path, float *x, float *y,
                                     precast_error *error);

namespace precast::test {
namespace {

using Floats = std::vector<float>;

class CApi : public testing::Test {
protected:
  void open(ProgramFiles built) {
    files = std::move(built);
    ASSERT_EQ(
        precast_program_load_memory(files.program.data(), files.program.size(),
                                    files.weights.data(), files.weights.size(),
                                    0, &program, &error),
        PRECAST_OK)
        << error.message;
    ASSERT_EQ(precast_session_create(program, nullptr, &session, &error),
              PRECAST_OK)
        << error.message;
  }

  void TearDown() override {
    precast_program_release(program);
    precast_session_release(session);
  }

  bool says(precast_status status, const char *text) {
    return status != PRECAST_OK && std::strstr(error.message, text);
  }

  ProgramFiles files;
  precast_program *program = nullptr;
  precast_session *session = nullptr;
  precast_error error = {};
};

TEST_F(CApi, RunsFromC) {
  files = buildSquareProgram();
  TemporaryFolder folder;
  std::string path = folder.write("model.precast", files.program);
  Floats x = {0, 1, 2, 3, 4, 5}, y(6);
  EXPECT_EQ(runSquares(path.c_str(), x.data(), y.data(), &error),
            PRECAST_WRONG_WEIGHTS);
  folder.write("model.weights", files.weights);
  ASSERT_EQ(runSquares(path.c_str(), x.data(), y.data(), &error), PRECAST_OK);
  EXPECT_EQ(y, (Floats{1, 3, 7, 10, 18, 28}));
  EXPECT_EQ(runSquares("", x.data(), y.data(), nullptr), PRECAST_NOT_FOUND);
}

TEST_F(CApi, LoadsFromADescriptorAndChecksTheWeights) {
  files = buildSquareProgram();
  Bytes archive(3);
  archive.insert(archive.end(), files.program.begin(), files.program.end());
  archive.insert(archive.end(), files.weights.begin(), files.weights.end());
  archive.back() ^= 1;
  TemporaryFolder folder;
  int file = ::open(folder.write("app.apk", archive).c_str(), O_RDONLY);
  auto load = [&](uint32_t flags) {
    return precast_program_load_descriptor(
        file, 3, files.program.size(), file, 3 + files.program.size(),
        files.weights.size(), flags, &program, &error);
  };
  EXPECT_TRUE(says(load(0), "weights are damaged"));
  EXPECT_EQ(load(2), PRECAST_UNSUPPORTED);
  EXPECT_EQ(load(PRECAST_LOAD_SKIP_WEIGHTS_HASH), PRECAST_OK);
  close(file);
  EXPECT_EQ(precast_program_method_count(program), 1u);
}

TEST_F(CApi, DescribesPorts) {
  ProgramBuilder b;
  b.addPort("x", {Storage::Input, {5, 3}, Type::I8, 0, 0, {0}, 0.5});
  b.addSymbol("batch", 0, 1, 4);
  open(b.finish());
  precast_port_info port = {};
  EXPECT_TRUE(says(precast_program_describe_input(program, 0, 0, &port, &error),
                   "struct_size"));
  port.struct_size = sizeof(port);
  ASSERT_EQ(precast_program_describe_input(program, 0, 0, &port, &error),
            PRECAST_OK);
  EXPECT_STREQ(port.name, "x");
  EXPECT_EQ((Ints{port.type.code, port.type.bits, port.rank, port.min_shape[0],
                  port.max_shape[0], port.strides[0], port.strides[1]}),
            (Ints{kDLInt, 8, 2, 1, 4, 3, 1}));
  ASSERT_EQ(port.scale_count, 1u);
  EXPECT_EQ(port.scales[0], 0.5);
  EXPECT_TRUE(
      says(precast_program_describe_output(program, 0, 0, &port, &error),
           "no output 0"));
  EXPECT_TRUE(says(precast_program_describe_input(program, 1, 0, &port, &error),
                   "no method 1"));
  EXPECT_TRUE(says(precast_program_describe_input(nullptr, 0, 0, &port, &error),
                   "null"));
  size_t bytes = 0;
  ASSERT_EQ(precast_program_memory_bytes(program, nullptr, &bytes, &error),
            PRECAST_OK);
  EXPECT_GT(bytes, b.arenaBytes);
}

TEST_F(CApi, PassesScalars) {
  ProgramBuilder b;
  using Kind = schema::ValueKind;
  for (Storage side : {Storage::Input, Storage::Output}) {
    b.addPort("int", side, Kind::Int, 0);
    b.addPort("float", side, Kind::Float, 1);
    b.addPort("bool", side, Kind::Bool, 2);
  }
  open(b.finish());
  int64_t integer = 0;
  double real = 0;
  bool truth = false;
  ASSERT_FALSE(precast_session_bind_int(session, 0, 0, -7, &error) ||
               precast_session_bind_float(session, 0, 1, 0.25, &error) ||
               precast_session_bind_bool(session, 0, 2, true, &error) ||
               precast_session_run(session, 0, &error) ||
               precast_session_get_int(session, 0, 0, &integer, &error) ||
               precast_session_get_float(session, 0, 1, &real, &error) ||
               precast_session_get_bool(session, 0, 2, &truth, &error))
      << error.message;
  EXPECT_EQ(std::tuple(integer, real, truth), std::tuple(-7, 0.25, true));
  EXPECT_TRUE(says(precast_session_get_int(session, 0, 1, &integer, &error),
                   "is a float, not an int"));
}

TEST_F(CApi, RefusesAStridedInputAndForgetsTheLastOne) {
  open(buildSquareProgram());
  Floats x(6), y(6);
  int64_t shape[] = {2, 3}, strides[] = {3, 1};
  DLTensor input = {x.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1},
                    shape,    strides,     0};
  ASSERT_FALSE(
      precast_session_bind_tensor(session, 0, 0, &input, &error) ||
      precast_session_bind_output(session, 0, 0, y.data(), 24, &error) ||
      precast_session_run(session, 0, &error));
  DLTensor output;
  int64_t extents[PRECAST_MAX_RANK];
  ASSERT_EQ(precast_session_get_tensor(session, 0, 0, &output, extents, &error),
            PRECAST_OK);
  EXPECT_EQ(output.data, y.data());
  EXPECT_EQ(Ints(output.shape, output.shape + output.ndim), (Ints{2, 3}));
  strides[0] = 1;
  strides[1] = 2;
  EXPECT_TRUE(says(precast_session_bind_tensor(session, 0, 0, &input, &error),
                   "row-major"));
  EXPECT_TRUE(says(precast_session_run(session, 0, &error), "\"x\""));
}

TEST_F(CApi, TakesNewerOptionsOnlyIfTheyAreUnused) {
  open(buildSquareProgram());
  struct {
    precast_session_options known;
    uint64_t added;
  } newer = {};
  newer.known.struct_size = sizeof(newer);
  size_t bytes = 0;
  EXPECT_EQ(precast_program_memory_bytes(program, &newer.known, &bytes, &error),
            PRECAST_OK);
  newer.added = 1;
  EXPECT_EQ(precast_program_memory_bytes(program, &newer.known, &bytes, &error),
            PRECAST_UNSUPPORTED);
}

} // namespace
} // namespace precast::test
