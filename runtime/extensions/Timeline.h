#ifndef PRECAST_RUNTIME_EXTENSIONS_TIMELINE_H
#define PRECAST_RUNTIME_EXTENSIONS_TIMELINE_H

#include "runtime/core/Session.h"

#include <vector>

namespace precast::runtime {

/// One execution of an instruction. Times count from the start of the run.
struct Step {
  uint32_t position;
  double startMs;
  double durationMs;
};

/// Runs a method whose ports are bound, and gives its steps in order.
Result<std::vector<Step>> recordTimeline(Session &session,
                                         const Method &method);

/// It points into the program's bytes.
struct InstructionInfo {
  /// The nodes of the source model. It may be empty.
  std::string_view source;
  /// A delegate's backend, "portable", or "runtime" for all but calls.
  std::string_view backend;
  /// The portable kernel, or the kind of instruction. Empty for a delegate.
  std::string_view op;
};

/// `position` must be that of a step of this method.
InstructionInfo describeInstruction(const Program &program,
                                    const Method &method, uint32_t position);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_TIMELINE_H
