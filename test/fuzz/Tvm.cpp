// TVM's .params or tensor blob. What loads must be saved, and load again.

#include "runtime/bindings/c/HeapPlatform.h"
#include "test/fuzz/Fuzz.h"

#include <vector>

namespace precast::fuzz {

static std::vector<char> save(const DLTensor *tensor) {
  size_t size = 0;
  expect(precast_tensor_save(tensor, nullptr, 0, &size, nullptr) == PRECAST_OK,
         "a tensor can be measured");
  std::vector<char> bytes(size);
  expect(precast_tensor_save(tensor, bytes.data(), size, &size, nullptr) ==
             PRECAST_OK,
         "a tensor can be saved");
  return bytes;
}

static void checkRoundTrip(const precast_platform &heap,
                           const DLTensor *tensor) {
  std::vector<char> bytes = save(tensor);
  DLTensor *again = nullptr;
  expect(precast_tensor_load(&heap, bytes.data(), bytes.size(), &again, nullptr,
                             nullptr) == PRECAST_OK &&
             save(again) == bytes,
         "a saved tensor loads unchanged");
  precast_tensor_release(again);
}

void test(std::string_view input) {
  precast_platform heap = runtime::c::getHeapPlatform();
  DLTensor *tensor = nullptr;
  if (precast_tensor_load(&heap, input.data(), input.size(), &tensor, nullptr,
                          nullptr) == PRECAST_OK)
    checkRoundTrip(heap, tensor);
  precast_tensor_release(tensor);

  precast_params *params = nullptr;
  if (precast_params_load(&heap, input.data(), input.size(), &params, nullptr,
                          nullptr) == PRECAST_OK)
    for (size_t index = 0; index < precast_params_count(params); ++index) {
      expect(std::string_view(precast_params_name(params, index)).size() <
                 input.size(),
             "a name comes from the file");
      checkRoundTrip(heap, precast_params_tensor(params, index));
    }
  precast_params_release(params);
}

} // namespace precast::fuzz
