// DLPack tensors, the page allocator and TVM's files.

#include "precast/tensor.h"
#include "test/runtime/Support.h"

#include <cstring>
#include <map>
#include <random>

extern "C" precast_status saveZeros(void *file, size_t capacity, size_t *size,
                                    precast_error *error);

namespace precast::test {
namespace {

using Ints = std::vector<int64_t>;
constexpr DLDataType kFloat = {kDLFloat, 32, 1};
constexpr DLDataType kInt8 = {kDLInt, 8, 1};
constexpr DLDataType kUInt4 = {kDLUInt, 4, 1};
constexpr DLDataType kUInt1 = {kDLUInt, 1, 1};

void append(Bytes &bytes, uint64_t value, int size = 8) {
  for (int index = 0; index < size; ++index)
    bytes.push_back(value >> (8 * index));
}

Bytes makeBlob(DLDataType type, const Ints &shape, const Bytes &data) {
  Bytes bytes;
  for (uint64_t word : {0xDD5E40F096B4A13Full, 0ull, 1ull})
    append(bytes, word);
  append(bytes, shape.size(), 4);
  append(bytes, type.code | type.bits << 8 | type.lanes << 16, 4);
  for (int64_t extent : shape)
    append(bytes, extent);
  append(bytes, data.size());
  bytes.insert(bytes.end(), data.begin(), data.end());
  return bytes;
}

Bytes makeParams() {
  Bytes bytes;
  for (uint64_t word : {0xF7E58D4F05049CB7ull, 0ull, 2ull})
    append(bytes, word);
  for (char name : {'a', 'b'}) {
    append(bytes, 1);
    bytes.push_back(name);
  }
  append(bytes, 2);
  for (const Bytes &blob :
       {makeBlob(kInt8, {2}, {7, 9}), makeBlob(kUInt4, {3}, {1, 2, 3})})
    bytes.insert(bytes.end(), blob.begin(), blob.end());
  return bytes;
}

/// Its hooks count what is live, and can fail one allocation.
class TensorApi : public testing::Test {
protected:
  TensorApi() {
    platform.struct_size = sizeof(platform);
    platform.memory_context = platform.random_context = this;
    platform.allocate = [](void *context, size_t size) {
      auto &self = *static_cast<TensorApi *>(context);
      void *memory = nullptr;
      if (self.calls++ != self.failing &&
          posix_memalign(&memory, 64, size) == 0)
        ++self.live;
      return memory;
    };
    platform.release = [](void *context, void *memory) {
      --static_cast<TensorApi *>(context)->live;
      std::free(memory);
    };
    platform.random = [](void *context, void *bytes,
                         size_t size) -> precast_status {
      for (size_t index = 0; index < size; ++index)
        static_cast<uint8_t *>(bytes)[index] =
            static_cast<TensorApi *>(context)->random();
      return PRECAST_OK;
    };
  }

  void TearDown() override { EXPECT_EQ(live, 0); }

  bool says(precast_status status, const char *text) {
    return status != PRECAST_OK && std::strstr(error.message, text);
  }

  precast_status load(const Bytes &bytes) {
    return precast_tensor_load(&platform, bytes.data(), bytes.size(), &tensor,
                               &size, &error);
  }

  precast_status load(const Bytes &bytes, precast_params **params) {
    return precast_params_load(&platform, bytes.data(), bytes.size(), params,
                               &size, &error);
  }

  precast_platform platform = {};
  precast_error error = {};
  DLTensor *tensor = nullptr;
  size_t size = 0;
  int calls = 0, failing = -1, live = 0;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): tests must be repeatable.
  std::mt19937 random{1};
};

TEST_F(TensorApi, Measures) {
  auto measure = [&](DLDataType type, Ints shape) -> int64_t {
    return precast_tensor_byte_size(type, shape.size(), shape.data(), &size,
                                    &error)
               ? -1
               : size;
  };
  EXPECT_EQ((Ints{measure(kFloat, {}), measure(kFloat, {2, 0}),
                  measure(kUInt4, {3, 3}), measure(kUInt1, {8}),
                  measure(kUInt1, {3, 3})}),
            (Ints{4, 0, 5, 1, 2}));
  EXPECT_EQ(
      (Ints{measure(kFloat, {-1}), measure(kFloat, {1ll << 32, 1ll << 32}),
            measure(kFloat, Ints(9, 1)), measure({kDLFloat, 32, 4}, {}),
            measure({kDLFloat, 1, 1}, {})}),
      Ints(5, -1));
}

TEST_F(TensorApi, AllocatesViewsAndFills) {
  int64_t count = 100, bytes = 400;
  ASSERT_EQ(
      precast_tensor_allocate(&platform, kFloat, 1, &count, &tensor, &error),
      PRECAST_OK);
  auto *data = static_cast<float *>(tensor->data);
  EXPECT_EQ(std::count(data, data + count, 0), count);
  DLTensor *view = nullptr;
  EXPECT_TRUE(says(precast_tensor_view(&platform, tensor, 1, kInt8, 1, &bytes,
                                       &view, &error),
                   "overrun"));
  EXPECT_TRUE(says(precast_tensor_view(&platform, tensor, 2, kFloat, 0, nullptr,
                                       &view, &error),
                   "aligned"));
  EXPECT_TRUE(says(precast_tensor_create(&platform, kFloat, 1, &count, data,
                                         399, &view, &error),
                   "overrun"));
  ASSERT_EQ(precast_tensor_view(&platform, tensor, 0, kInt8, 1, &bytes, &view,
                                &error),
            PRECAST_OK);
  EXPECT_EQ(view->data, data);
  precast_tensor_release(view);

  ASSERT_EQ(precast_tensor_fill_random(&platform, tensor, &error), PRECAST_OK);
  auto [least, greatest] = std::minmax_element(data, data + count);
  EXPECT_TRUE(-1 <= *least && *least < -0.8 && 0.8 < *greatest &&
              *greatest <= 1);
  precast_tensor_release(tensor);
}

TEST_F(TensorApi, ReadsNarrowElementsInBothForms) {
  const std::tuple<DLDataType, Bytes, Bytes> cases[] = {
      {kUInt4, {1, 2, 15}, {0x21, 0x0F}},
      {kUInt1, {1, 0, 1, 1, 0, 0, 0, 0, 1}, {0x0D, 0x01}}};
  for (const auto &[type, unpacked, packed] : cases)
    for (const Bytes &data : {unpacked, packed}) {
      Ints shape = {static_cast<int64_t>(unpacked.size())};
      Bytes blob = makeBlob(type, shape, data);
      blob.push_back(0xFF);
      ASSERT_EQ(load(blob), PRECAST_OK) << error.message;
      EXPECT_EQ(size, blob.size() - 1);
      EXPECT_EQ(std::memcmp(tensor->data, packed.data(), packed.size()), 0);
      Bytes expected = makeBlob(type, shape, unpacked), saved(expected.size());
      EXPECT_TRUE(says(precast_tensor_save(tensor, saved.data(),
                                           saved.size() - 1, &size, &error),
                       "buffer has"));
      EXPECT_EQ(precast_tensor_save(tensor, saved.data(), saved.size(), &size,
                                    &error),
                PRECAST_OK);
      EXPECT_EQ(saved, expected);
      precast_tensor_release(tensor);
    }
}

TEST_F(TensorApi, ChecksAFileBeforeAllocating) {
  auto change = [](size_t offset, uint8_t value) {
    Bytes blob = makeBlob(kInt8, {2}, {7, 9});
    blob[offset] = value;
    return blob;
  };
  EXPECT_TRUE(says(load(change(0, 0)), "magic"));
  EXPECT_TRUE(says(load(change(16, 2)), "device type 2"));
  EXPECT_TRUE(says(load(change(24, 9)), "rank"));
  EXPECT_TRUE(says(load(change(40, 1)), "byte count"));
  EXPECT_TRUE(
      says(load(makeBlob(kInt8, {1ll << 32, 1ll << 32}, {})), "too large"));
  Bytes file = makeParams();
  precast_params *params = nullptr;
  for (auto end = file.begin(); end != file.end(); ++end)
    ASSERT_TRUE(says(load({file.begin(), end}, &params), "cut short"));
  EXPECT_EQ(calls, 0);

  for (int trial = 0; trial < 2000; ++trial) {
    Bytes damaged = file;
    damaged[random() % file.size()] = random();
    precast_status status = load(damaged, &params);
    ASSERT_EQ(status == PRECAST_OK, params != nullptr);
    ASSERT_LE(size, file.size());
    precast_params_release(params);
  }
}

TEST_F(TensorApi, ParamsSurviveEachFailedAllocation) {
  Bytes file = makeParams();
  precast_params *params = nullptr;
  for (failing = 0; failing < 3; ++failing) {
    calls = 0;
    EXPECT_EQ(load(file, &params), PRECAST_OUT_OF_MEMORY);
    EXPECT_EQ(live, 0);
  }
  calls = 0;
  ASSERT_EQ(load(file, &params), PRECAST_OK);
  EXPECT_EQ(size, file.size());
  const char *names[] = {precast_params_name(params, 0),
                         precast_params_name(params, 1)};
  const DLTensor *tensors[] = {precast_params_tensor(params, 0),
                               precast_params_tensor(params, 1)};
  EXPECT_EQ(precast_params_tensor(params, 2), nullptr);
  Bytes saved(file.size());
  EXPECT_EQ(precast_params_save(2, names, tensors, saved.data(), saved.size(),
                                &size, &error),
            PRECAST_OK);
  EXPECT_EQ(saved, file);
  precast_params_release(params);
}

TEST_F(TensorApi, PagesNeverOverlapAndAllComeBack) {
  Bytes buffer(8192);
  ASSERT_EQ(
      precast_platform_use_pages(&platform, &buffer[1], 8191, 128, &error),
      PRECAST_OK);
  std::map<uint8_t *, size_t> held;
  for (int step = 0; step < 2000; ++step) {
    size_t wanted = 1 + random() % 700;
    auto *start = static_cast<uint8_t *>(
        platform.allocate(platform.memory_context, wanted));
    if (!start) {
      auto victim = std::next(held.begin(), random() % held.size());
      platform.release(platform.memory_context, victim->first);
      held.erase(victim);
      continue;
    }
    ASSERT_EQ(reinterpret_cast<uintptr_t>(start) % PRECAST_ALIGNMENT, 0u);
    ASSERT_TRUE(start > buffer.data() &&
                start + wanted <= buffer.data() + buffer.size());
    for (auto [other, length] : held)
      ASSERT_TRUE(other + length <= start || start + wanted <= other);
    std::memset(start, 0xFF, wanted);
    held[start] = wanted;
  }
  for (auto [start, length] : held)
    platform.release(platform.memory_context, start);
  EXPECT_EQ(platform.allocate(platform.memory_context, SIZE_MAX), nullptr);
  EXPECT_NE(platform.allocate(platform.memory_context, 62 * 128), nullptr);
}

TEST_F(TensorApi, WorksFromCWithNoHeap) {
  Bytes file(100);
  ASSERT_EQ(saveZeros(file.data(), file.size(), &size, &error), PRECAST_OK);
  file.resize(size);
  EXPECT_EQ(file, makeBlob(kInt8, {2, 3}, Bytes(6)));
}

} // namespace
} // namespace precast::test
