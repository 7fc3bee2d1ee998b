// The blob: all that the two halves of the backend share.

#ifndef EXAMPLE_STEPS_H
#define EXAMPLE_STEPS_H

#include <cstdint>

namespace example {

inline constexpr char kBackendName[] = "example";

enum class Opcode : uint32_t { Add, Sub, Mul, Max };

/// A blob is a list of these, and step N computes output N of the call. The
/// operands count through the call's inputs and then its outputs.
struct Step {
  Opcode opcode;
  uint32_t lhs, rhs;
};

} // namespace example

#endif // EXAMPLE_STEPS_H
