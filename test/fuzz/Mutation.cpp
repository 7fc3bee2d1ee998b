#include "test/fuzz/Mutation.h"

namespace precast::fuzz {

int64_t pickNumber(int64_t old, Random &random) {
  constexpr int kPowers[] = {8, 16, 20, 31, 32, 40, 62, 63};
  uint64_t nudge = uint64_t(random() % 3) - 1, power = uint64_t(1)
                                                       << pick(kPowers, random);
  const uint64_t choices[] = {0,
                              uint64_t(random() % 12) - 3,
                              uint64_t(random() % 24),
                              uint64_t(old) + (nudge | 1),
                              power + nudge,
                              nudge - power};
  return int64_t(pick(choices, random));
}

} // namespace precast::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t capacity, unsigned seed) {
  precast::fuzz::Random random(seed);
  if (random() % 8 != 0) {
    auto *text = reinterpret_cast<char *>(data);
    std::string changed = precast::fuzz::mutate({text, size}, random);
    if (!changed.empty() && changed.size() <= capacity)
      return changed.copy(text, capacity);
  }
  return LLVMFuzzerMutate(data, size, capacity);
}
// NOLINTEND(readability-identifier-naming)
