#ifndef PRECAST_RUNTIME_CORE_VERIFIER_H
#define PRECAST_RUNTIME_CORE_VERIFIER_H

#include "runtime/core/Result.h"

namespace precast::schema {
struct Program;
} // namespace precast::schema

namespace precast::runtime {

constexpr uint32_t kMaxRegisters = 1 << 20;

/// Checks what `hasStructure`, which must have passed, cannot: every
/// enum, index, offset, size and alignment, and that no call writes to an input
/// or a constant. What depends on a register's value is checked as it runs, and
/// a call's operands by its kernel or backend.
Status verifyProgram(const schema::Program &program);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_VERIFIER_H
