#ifndef PRECAST_COMPILER_COMPARE_REACHABILITY_H
#define PRECAST_COMPILER_COMPARE_REACHABILITY_H

#include "runtime/core/Session.h"

#include <cstdint>
#include <vector>

namespace mlir::precast {

enum class Reach : uint8_t {
  /// It belongs to the alternative that this session does not take.
  Never,
  /// A branch may skip or repeat it.
  Sometimes,
  Once,
};

/// How often a run reaches each instruction of `method`, given the delegates
/// that `session` has loaded.
std::vector<Reach> findReach(const ::precast::runtime::Method &method,
                             const ::precast::runtime::Session &session);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_REACHABILITY_H
