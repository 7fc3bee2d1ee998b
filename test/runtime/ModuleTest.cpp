// Everyday use: loading, the caller's buffers, threads, and made-up inputs.

#include "runtime/extensions/Module.h"
#include "runtime/extensions/Layout.h"
#include "runtime/extensions/PreparedInputs.h"
#include "test/runtime/ProgramBuilder.h"

#include <fcntl.h>
#include <thread>

namespace precast::test {
namespace {

using namespace runtime;
using Floats = std::vector<float>;

Floats getFloats(const Tensor &tensor) {
  const auto *data = static_cast<const float *>(tensor.data);
  return {data, data + getElementCount(tensor)};
}

void expectSquares(Module &module, float first = 0) {
  float x[] = {first, 1, 2, 3, 4, 5};
  auto outputs = module.run("forward", {Tensor{Type::F32, 2, {2, 3}, {}, x}});
  ASSERT_TRUE(succeeds(outputs.status()));
  EXPECT_EQ(getFloats((*outputs)[0].tensor),
            (Floats{first * first + 1, 3, 7, 10, 18, 28}));
}

TEST(Module, LoadsFromADescriptorAtAnyOffset) {
  ProgramFiles files = buildSquareProgram();
  TemporaryFolder folder;
  for (size_t offset : {0, 1, 4, 64, 4095, 4096, 5000}) {
    Bytes archive(offset);
    archive.insert(archive.end(), files.weights.begin(), files.weights.end());
    size_t programOffset = archive.size();
    archive.insert(archive.end(), files.program.begin(), files.program.end());
    int file = open(folder.write("app.apk", archive).c_str(), O_RDONLY);
    FileRange weights{file, offset, files.weights.size()};
    Module module = unwrap(Module::fromDescriptor(
        {file, programOffset, files.program.size()}, weights));
    for (uint64_t size : {uint64_t(files.program.size() + 1), UINT64_MAX})
      EXPECT_TRUE(failsWith(
          Module::fromDescriptor({file, programOffset, size}, weights).status(),
          "do not fit"));
    close(file);
    expectSquares(module);
  }
  EXPECT_TRUE(failsWith(Module::fromDescriptor({-1, 0, 8}, {}).status(),
                        "cannot read"));
}

TEST(Module, WritesIntoTheCallersBuffers) {
  ProgramFiles files = buildSquareProgram();
  Module module = unwrap(Module::fromMemory(files.program, files.weights));
  TestTensor x = f32({2, 3}, {0, 1, 2, 3, 4, 5});
  Floats y(6);
  Span<uint8_t> buffer(reinterpret_cast<uint8_t *>(y.data()), 24);
  Tensor input{Type::F32, 2, {2, 3}, {}, x.bytes.data()};
  EXPECT_EQ(unwrap(module.run("forward", {input}, {buffer}))[0].tensor.data,
            y.data());
  EXPECT_EQ(y, (Floats{1, 3, 7, 10, 18, 28}));
  EXPECT_TRUE(
      failsWith(module.run("forward", {input}, {buffer.slice(0, 20)}).status(),
                "needs 24 bytes"));
  EXPECT_TRUE(
      failsWith(module.run("forward", {input}, {buffer, buffer}).status(),
                "found 2 buffers"));
  expectSquares(module, 9);
  EXPECT_EQ(y[0], 1);
}

/// It reads x after it has written y, so the two cannot share memory.
ProgramFiles buildTwoOutputProgram() {
  ProgramBuilder b;
  uint32_t x = b.addPort("x", {Storage::Input, {2}});
  b.call("add", {{x, x}, {b.addPort("y", {Storage::Output, {2}})}});
  b.call("mul", {{x, x}, {b.addPort("z", {Storage::Output, {2}})}});
  return b.finish();
}

TEST(Module, TakesItsOwnOutputAsTheNextInput) {
  ProgramFiles files = buildTwoOutputProgram();
  Module module = unwrap(Module::fromMemory(files.program, files.weights));
  float first[] = {1, 3};
  Value x = Tensor{Type::F32, 1, {2}, {}, first};
  for (float factor : Floats{1, 2, 4, 8}) {
    std::vector<Value> outputs = unwrap(module.run("forward", {x}));
    EXPECT_EQ(getFloats(outputs[0].tensor), (Floats{2 * factor, 6 * factor}));
    EXPECT_EQ(getFloats(outputs[1].tensor),
              (Floats{factor * factor, 9 * factor * factor}));
    x = outputs[0];
  }
}

TEST(Module, RefusesBuffersThatOverlap) {
  ProgramFiles files = buildTwoOutputProgram();
  Module module = unwrap(Module::fromMemory(files.program, files.weights));
  Floats memory = {0, 0, 1, 3, 0, 0};
  Tensor x{Type::F32, 1, {2}, {}, &memory[2]};
  // Each buffer runs to the end, but only what may be written counts.
  auto runInto = [&](size_t y, size_t z) {
    auto from = [&](size_t index) {
      return Span<uint8_t>(reinterpret_cast<uint8_t *>(&memory[index]),
                           (memory.size() - index) * sizeof(float));
    };
    return module.run("forward", {x}, {from(y), from(z)}).status();
  };
  EXPECT_TRUE(failsWith(runInto(1, 4), "output \"y\" overlaps"));
  EXPECT_TRUE(failsWith(runInto(0, 3), "output \"z\" overlaps"));
  EXPECT_TRUE(failsWith(runInto(4, 4), "output \"z\" overlaps"));
  EXPECT_TRUE(succeeds(runInto(0, 4)));
  EXPECT_EQ(memory, (Floats{2, 6, 1, 3, 1, 9}));
}

TEST(Module, RefusesToCopyALinkedProgram) {
  ProgramBuilder b;
  b.isLinked = true;
  ProgramFiles files = b.finish();
  EXPECT_TRUE(
      succeeds(Module::fromMemory(files.program, files.weights).status()));
  files.program.insert(files.program.begin(), 0);
  Span<const uint8_t> moved(&files.program[1], files.program.size() - 1);
  EXPECT_TRUE(failsWith(Module::fromMemory(moved, files.weights).status(),
                        "link that instead"));
}

TEST(Module, ManyRunAtOnceOverOneProgram) {
  ProgramFiles files = buildSquareProgram();
  TemporaryFolder folder;
  folder.write("model.weights", files.weights);
  std::unique_ptr<ThreadPool> pool = unwrap(ThreadPool::create(4, 4));
  ModuleOptions options;
  options.executor = pool.get();
  std::vector<std::thread> threads;
  {
    Module first =
        unwrap(Module::fromFile(folder.write("model.precast", files.program)));
    for (int index = 0; index < 8; ++index)
      threads.emplace_back(
          [index, module = unwrap(first.share(options))]() mutable {
            for (int run = 0; run < 50; ++run)
              expectSquares(module, index * 50 + run);
          });
  }
  for (std::thread &thread : threads)
    thread.join();
}

TEST(PreparedInputs, FillsAndBindsTensorsOnly) {
  ProgramBuilder b;
  uint32_t x = b.addPort("x", {Storage::Input, {2, 3}});
  b.addPort("count", Storage::Input, schema::ValueKind::Int, 0);
  b.addPort("nibbles", {Storage::Input, {4}, Type::I4});
  b.call("copy", {{x}, {b.addPort("y", {Storage::Output, {2, 3}})}});
  ProgramFiles files = b.finish();
  Module module = unwrap(Module::fromMemory(files.program, files.weights));
  Method method = module.getProgram().getMethod(0);
  Session &session = module.getSession();
  EXPECT_EQ(getStrides(method.getInput(0).tensor)[0], 3);

  Floats y(6);
  ASSERT_TRUE(succeeds(session.bindOutput(
      method, 0, {reinterpret_cast<uint8_t *>(y.data()), 24})));
  PreparedInputs ones = unwrap(PreparedInputs::create(session, method));
  EXPECT_EQ(static_cast<uint8_t *>(ones.getTensors()[2].data)[1], 0x11);
  EXPECT_TRUE(failsWith(session.run(method), "count"));
  ASSERT_TRUE(succeeds(session.bindInput(method, 1, Value::fromInt(3))));
  ASSERT_TRUE(succeeds(session.run(method)));
  EXPECT_EQ(y, Floats(6, 1));

  auto prepare = [&](InputOptions options) {
    return PreparedInputs::create(session, method, options);
  };
  auto draw = [&](uint32_t seed) {
    return getFloats(
        unwrap(prepare({InputFill::Random, seed})).getTensors()[0]);
  };
  EXPECT_EQ(draw(7), draw(7));
  EXPECT_NE(draw(7), draw(8));
  EXPECT_TRUE(succeeds(prepare({InputFill::Ones, 0, 3, 26}).status()));
  EXPECT_TRUE(failsWith(prepare({InputFill::Ones, 0, 2, 26}).status(),
                        "the limit is 2"));
  EXPECT_TRUE(failsWith(prepare({InputFill::Ones, 0, 3, 25}).status(),
                        "limit of 25 bytes"));
}

TEST(PreparedInputs, RefusesATotalThatWraps) {
  ProgramBuilder b;
  for (const char *name : {"a", "b", "c", "d"})
    b.addPort(name, {Storage::Input, {int64_t(1) << 62}, Type::U8});
  ProgramFiles files = b.finish();
  EXPECT_TRUE(
      failsWith(Module::fromMemory(files.program, files.weights).status(),
                "this machine has"));
  ModuleOptions options;
  options.limits.maxRamBytes = UINT64_MAX;
  Module module =
      unwrap(Module::fromMemory(files.program, files.weights, options));
  EXPECT_TRUE(
      failsWith(PreparedInputs::create(module.getSession(),
                                       module.getProgram().getMethod(0),
                                       {InputFill::Ones, 0, 4, SIZE_MAX})
                    .status(),
                "past the limit"));
}

} // namespace
} // namespace precast::test
