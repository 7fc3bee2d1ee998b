#ifndef PRECAST_RUNTIME_CORE_OPERATORS_H
#define PRECAST_RUNTIME_CORE_OPERATORS_H

#include "runtime/core/Result.h"
#include "runtime/schema/program_generated.h"

#include <optional>

namespace precast::runtime {

/// Nothing on overflow or division by zero. A constant gives `lhs`.
std::optional<int64_t> evaluate(schema::Operator op, int64_t lhs, int64_t rhs);

/// Executes a verified Compute instruction.
Status compute(const schema::Compute &instruction, int64_t *registers);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_OPERATORS_H
