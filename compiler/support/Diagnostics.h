#ifndef PRECAST_COMPILER_SUPPORT_DIAGNOSTICS_H
#define PRECAST_COMPILER_SUPPORT_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast {

/// The source nodes behind a location, as in "conv1, bn1". It may be empty.
std::string describeSource(Location loc);

/// As in `node "conv1, bn1" (conv)`, safe to print.
std::string describeOp(Operation *op);

/// `text` with control characters escaped, so that a name from a model cannot
/// drive a terminal. Line ends and tabs stay if `keepLayout` is set.
std::string makePrintable(StringRef text, bool keepLayout = false);

/// While it lives, prints diagnostics for someone who knows the model but not
/// the IR: `error: node "/head/Resize": ...`.
class UserDiagnosticHandler : public ScopedDiagnosticHandler {
public:
  UserDiagnosticHandler(MLIRContext *context, raw_ostream &stream);

private:
  /// Each is printed once, though a step may be done for each variant.
  llvm::StringSet<> warnings;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_DIAGNOSTICS_H
