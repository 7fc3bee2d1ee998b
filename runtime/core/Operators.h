#ifndef PRECAST_RUNTIME_CORE_OPERATORS_H
#define PRECAST_RUNTIME_CORE_OPERATORS_H

#include "runtime/core/Result.h"
#include "runtime/schema/program_generated.h"

namespace precast::runtime {

/// Executes a verified Compute instruction.
Status compute(const schema::Compute &instruction, int64_t *registers);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_OPERATORS_H
