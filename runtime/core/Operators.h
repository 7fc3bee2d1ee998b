#ifndef PRECAST_RUNTIME_CORE_OPERATORS_H
#define PRECAST_RUNTIME_CORE_OPERATORS_H

#include "runtime/core/Result.h"
#include "runtime/schema/program_generated.h"

#include <optional>

namespace precast::runtime {

struct Machine;

/// Nothing on overflow or division by zero. Those that have an immediate give
/// `lhs`.
std::optional<int64_t> evaluate(schema::Operator op, int64_t lhs, int64_t rhs);

/// Executes a verified Compute instruction.
Status compute(const schema::Compute &instruction, Machine &machine);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_OPERATORS_H
