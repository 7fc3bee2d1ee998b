#ifndef PRECAST_RUNTIME_CORE_HASH_H
#define PRECAST_RUNTIME_CORE_HASH_H

#include "runtime/core/Span.h"

#include <cstdint>

namespace precast::runtime {

/// XXH64 with seed 0. It finds accidents; it does not authenticate.
uint64_t hashBytes(Span<const uint8_t> bytes);

/// Is told of each part of some bytes once it has been read.
using PartListener = void (*)(Span<const uint8_t> part);

/// The same hash. The listener, if any, hears of all but the last megabytes.
uint64_t hashBytes(Span<const uint8_t> bytes, PartListener listener);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_HASH_H
