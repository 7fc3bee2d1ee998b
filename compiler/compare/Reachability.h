#ifndef PRECAST_COMPILER_COMPARE_REACHABILITY_H
#define PRECAST_COMPILER_COMPARE_REACHABILITY_H

#include "runtime/core/Session.h"

#include <cstdint>
#include <map>
#include <vector>

namespace mlir::precast {

enum class Reach : uint8_t {
  /// It belongs to a variant or an alternative that is not taken.
  Never,
  /// A branch may skip or repeat it.
  Sometimes,
  Once,
};

/// The values of some of a method's registers.
using Registers = std::map<uint32_t, int64_t>;

/// How often a run reaches each instruction of `method`, given the registers
/// that its inputs set and the delegates that `session` has loaded.
std::vector<Reach> findReach(const ::precast::runtime::Method &method,
                             Registers inputs,
                             const ::precast::runtime::Session &session);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_REACHABILITY_H
