// The contract between generated code and the runtime.

#ifndef PRECAST_RUNTIME_BACKENDS_CPU_KERNELABI_H
#define PRECAST_RUNTIME_BACKENDS_CPU_KERNELABI_H

#include <cstdint>

namespace precast::runtime::cpu {

constexpr uint32_t kKernelAbiVersion = 1;

/// Computes the items [begin, end) and returns 0, or else an error code. Calls
/// over disjoint ranges may run at once, and the result does not depend on how
/// the items were divided.
///
/// `buffers` holds the call's inputs, then its outputs. `scalars` holds the
/// registers that it reads, then those that it writes. `scratch` is this
/// worker's alone, and 64-byte aligned. It lasts from one of the worker's
/// ranges to the next, but not from one call to the next: unless `begin` is 0,
/// its first four bytes are zero when the worker starts on a call.
using KernelFunction = int32_t (*)(void *const *buffers, int64_t *scalars,
                                   int64_t begin, int64_t end, void *scratch);

} // namespace precast::runtime::cpu

#endif // PRECAST_RUNTIME_BACKENDS_CPU_KERNELABI_H
