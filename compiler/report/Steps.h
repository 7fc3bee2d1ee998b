#ifndef PRECAST_COMPILER_REPORT_STEPS_H
#define PRECAST_COMPILER_REPORT_STEPS_H

#include "runtime/core/Program.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

/// Adds `tensors`, and as `steps` the calls that read and write them. A step
/// that has a view is given the tensor that it is a view of.
void describeSteps(const ::precast::runtime::Program &program,
                   const ::precast::runtime::Method &method,
                   llvm::json::Object &description);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_REPORT_STEPS_H
