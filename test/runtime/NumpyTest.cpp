#include "runtime/extensions/numpy/Numpy.h"
#include "test/runtime/TestTensor.h"

#include <zip.h>

namespace precast::test {
namespace {

using namespace runtime::numpy;

Bytes makeNpy(const std::string &type, const std::string &shape,
              const Bytes &data, const std::string &isFortranOrder = "False") {
  std::string header = "{'descr': " + type +
                       ", 'fortran_order': " + isFortranOrder +
                       ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  std::string text = std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n';
  Bytes bytes(text.begin(), text.end());
  bytes.insert(bytes.end(), data.begin(), data.end());
  return bytes;
}

Bytes getBytes(const Array &array) {
  return {array.storage.data(), array.storage.data() + array.storage.size()};
}

Ints getShape(const Array &array) {
  return {array.tensor.extents, array.tensor.extents + array.tensor.rank};
}

class Numpy : public testing::Test {
protected:
  runtime::Result<std::vector<Array>> parse(const Bytes &bytes) {
    return readArrays(folder.write("file", bytes));
  }

  Bytes save(const std::vector<std::pair<const char *, TestTensor>> &tensors) {
    std::vector<Array> arrays;
    arrays.reserve(tensors.size());
    for (const auto &[name, tensor] : tensors)
      arrays.push_back(unwrap(Array::copy(name, tensor.view())));
    saveStatus = writeNpz(folder.getPath("saved"), arrays);
    return folder.read("saved");
  }

  TemporaryFolder folder;
  runtime::Status saveStatus;
};

TEST_F(Numpy, WritesThePublishedLayout) {
  TestTensor tensor(Type::I16, {2}, {1, -2});
  ASSERT_TRUE(succeeds(writeNpy(folder.getPath("a.npy"), tensor.view())));
  EXPECT_EQ(folder.read("a.npy"), makeNpy("'<i2'", "(2,)", {1, 0, 0xfe, 0xff}));
}

TEST_F(Numpy, ReadsBackWhatItWrote) {
  Random random(0);
  const std::vector<std::pair<const char *, TestTensor>> tensors = {
      {"/head/Gemm:0", random.makePlain(Type::F32, {2, 3})},
      {"caf\xc3\xa9.npy", random.makePlain(Type::U64, {})},
      {"half", random.makePlain(Type::F16, {5})},
      {"nothing", {Type::Bool, {4, 0}}}};
  std::vector<Array> arrays = unwrap(parse(save(tensors)));
  ASSERT_EQ(arrays.size(), tensors.size());
  for (size_t index = 0; index < arrays.size(); ++index) {
    const auto &[name, tensor] = tensors[index];
    EXPECT_EQ(arrays[index].name, name);
    EXPECT_EQ(arrays[index].tensor.type, tensor.type);
    EXPECT_EQ(getShape(arrays[index]), tensor.shape);
    EXPECT_EQ(getBytes(arrays[index]), tensor.bytes);
  }
  EXPECT_TRUE(unwrap(parse(save({}))).empty());
}

TEST_F(Numpy, RecordsNoTimeOfDay) {
  Bytes archive = save({{"x", f32({1}, {1})}});
  EXPECT_EQ(Bytes(&archive[10], &archive[14]), (Bytes{0, 0, 0x21, 0}));
}

TEST_F(Numpy, ConvertsFortranOrderAndBigEndian) {
  std::vector<Array> arrays = unwrap(parse(makeNpy(
      "'>u2'", "(2, 3)", {0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6}, "True")));
  EXPECT_EQ(getShape(arrays[0]), (Ints{2, 3}));
  EXPECT_EQ(getBytes(arrays[0]),
            TestTensor(Type::U16, {6}, {1, 2, 3, 4, 5, 6}).bytes);
}

TEST_F(Numpy, ReadsDeflatedArchives) {
  Bytes entry = makeNpy("'|u1'", "(9000,)", Bytes(9000, 7));
  zip_t *archive = zip_open(folder.getPath("z").c_str(), ZIP_CREATE, nullptr);
  zip_file_add(archive, "x.npy",
               zip_source_buffer(archive, entry.data(), entry.size(), 0), 0);
  ASSERT_EQ(zip_close(archive), 0);
  EXPECT_LT(folder.read("z").size(), 1000u);
  EXPECT_EQ(getBytes(unwrap(readArrays(folder.getPath("z")))[0]),
            Bytes(9000, 7));
}

TEST_F(Numpy, RefusesWhatItCannotTrust) {
  const std::pair<Bytes, const char *> cases[] = {
      {{}, "not an .npz or .npy"},
      {makeNpy("'|O'", "(1,)", {}), "pickled"},
      {makeNpy("'<c8'", "(0,)", {}), "\"<c8\" is not"},
      {makeNpy("[('a', '<f4')]", "(0,)", {}), "structured"},
      {makeNpy("'<f4'", "(-1,)", {}), "malformed"},
      {makeNpy("'<f4'", "(99999999999999999999,)", {}), "malformed"},
      {makeNpy("'<f4'", "(4611686018427387905,)", Bytes(4)), "overflows"},
      {makeNpy("'<f4'", "(1073741825,)", Bytes(4)), "cut short"},
      {makeNpy("'<f4'", "(1,)", Bytes(5)), "too long"},
      {makeNpy("'|u1'", "(1,1,1,1,1,1,1,1,1)", {0}), "more than 8 axes"}};
  for (const auto &[bytes, message] : cases)
    EXPECT_TRUE(failsWith(parse(bytes).status(), message)) << message;
}

TEST_F(Numpy, NeverMisreadsADamagedArchive) {
  TestTensor tensor = f32({3}, {1, 2, 3});
  const Bytes sound = save({{"x", tensor}});
  for (size_t index = 0; index < sound.size(); ++index) {
    ASSERT_FALSE(parse({&sound[0], &sound[index]}).ok());
    Bytes flipped = sound;
    flipped[index] ^= 4;
    if (runtime::Result<std::vector<Array>> arrays = parse(flipped);
        arrays.ok()) {
      ASSERT_EQ(getBytes(arrays->at(0)), tensor.bytes) << index;
    }
  }
}

TEST_F(Numpy, AFailedWriteLeavesTheEarlierFile) {
  Bytes earlier = save({{"x", f32({1}, {1})}});
  EXPECT_EQ(save({{"x", f32({1}, {2})}, {"y", {Type::BF16, {1}}}}), earlier);
  EXPECT_TRUE(failsWith(saveStatus, "NumPy has no type bfloat16"));
  EXPECT_EQ(folder.countFiles(), 1);
  EXPECT_TRUE(
      failsWith(writeNpz(folder.getPath("absent/x"), {}), "No such file"));
  EXPECT_TRUE(
      failsWith(writeNpz(folder.getPath(""), {}), "not a regular file"));
}

} // namespace
} // namespace precast::test
