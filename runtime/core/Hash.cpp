#include "runtime/core/Hash.h"

#include <cstring>

namespace precast::runtime {
namespace {

constexpr uint64_t kPrime1 = 0x9e3779b185ebca87;
constexpr uint64_t kPrime2 = 0xc2b2ae3d27d4eb4f;
constexpr uint64_t kPrime3 = 0x165667b19e3779f9;
constexpr uint64_t kPrime4 = 0x85ebca77c2b2ae63;
constexpr uint64_t kPrime5 = 0x27d4eb2f165667c5;

uint64_t rotateLeft(uint64_t value, int bits) {
  return value << bits | value >> (64 - bits);
}

// On a 32-bit CPU it is much larger than compilers take it to be.
#if defined(__OPTIMIZE_SIZE__)
[[gnu::noinline]]
#endif
uint64_t absorb(uint64_t lane, uint64_t word) {
  return rotateLeft(lane + word * kPrime2, 31) * kPrime1;
}

template <typename Word>
uint64_t take(const uint8_t *&cursor) {
  Word word;
  std::memcpy(&word, cursor, sizeof(word));
  cursor += sizeof(word);
  return word;
}

template <typename Listener>
uint64_t hashStripes(const uint8_t *&cursor, size_t count,
                     Listener afterStripe) {
  uint64_t lanes[] = {kPrime1 + kPrime2, kPrime2, 0, 0 - kPrime1};
  for (; count > 0; --count) {
    for (uint64_t &lane : lanes)
      lane = absorb(lane, take<uint64_t>(cursor));
    afterStripe(cursor);
  }
  uint64_t hash = rotateLeft(lanes[0], 1) + rotateLeft(lanes[1], 7) +
                  rotateLeft(lanes[2], 12) + rotateLeft(lanes[3], 18);
  for (uint64_t lane : lanes)
    hash = (hash ^ absorb(0, lane)) * kPrime1 + kPrime4;
  return hash;
}

// A template, so that a core with no listener pays nothing for one.
template <typename Listener>
uint64_t hashAll(Span<const uint8_t> bytes, Listener afterStripe) {
  const uint8_t *cursor = bytes.begin();
  size_t stripes = bytes.size() / 32;
  uint64_t hash =
      stripes == 0 ? kPrime5 : hashStripes(cursor, stripes, afterStripe);
  hash += bytes.size();

  while (bytes.end() - cursor >= 8) {
    hash ^= absorb(0, take<uint64_t>(cursor));
    hash = rotateLeft(hash, 27) * kPrime1 + kPrime4;
  }
  if (bytes.end() - cursor >= 4) {
    hash ^= take<uint32_t>(cursor) * kPrime1;
    hash = rotateLeft(hash, 23) * kPrime2 + kPrime3;
  }
  while (cursor != bytes.end())
    hash = rotateLeft(hash ^ take<uint8_t>(cursor) * kPrime5, 11) * kPrime1;

  hash = (hash ^ hash >> 33) * kPrime2;
  hash = (hash ^ hash >> 29) * kPrime3;
  return hash ^ hash >> 32;
}

} // namespace

uint64_t hashBytes(Span<const uint8_t> bytes) {
  return hashAll(bytes, [](const uint8_t *) {});
}

uint64_t hashBytes(Span<const uint8_t> bytes, PartListener listener) {
  constexpr ptrdiff_t kPartBytes = 4 << 20;
  return hashAll(
      bytes, [part = bytes.begin(), listener](const uint8_t *cursor) mutable {
        if (cursor - part != kPartBytes || !listener)
          return;
        listener({part, kPartBytes});
        part = cursor;
      });
}

} // namespace precast::runtime
