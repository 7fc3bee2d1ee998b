// Most changes to single bytes only break a file's syntax, and a compile is too
// slow to waste on those. So protobuf and JSON have mutators that know them.

#ifndef PRECAST_TEST_FUZZ_MUTATION_H
#define PRECAST_TEST_FUZZ_MUTATION_H

#include <cstdint>
#include <random>
#include <string>

namespace precast::fuzz {

using Random = std::minstd_rand;

/// Each mutator defines this.
std::string mutate(std::string_view input, Random &random);

template <typename List>
auto &pick(List &list, Random &random) {
  return list[random() % std::size(list)];
}

/// A small number, one near `old`, or one near a power of two.
int64_t pickNumber(int64_t old, Random &random);

} // namespace precast::fuzz

#endif // PRECAST_TEST_FUZZ_MUTATION_H
