#ifndef PRECAST_COMPILER_EMIT_EMIT_H
#define PRECAST_COMPILER_EMIT_EMIT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::precast {

/// How to make a program part of an application.
struct ObjectOptions {
  llvm::Triple triple;
  /// A C identifier, with which every symbol starts.
  std::string prefix;
  /// If not, they go to a file beside the object.
  bool holdsWeights = true;
};

struct EmitOptions {
  std::string path;
  /// Nothing for a program file.
  std::optional<ObjectOptions> object = std::nullopt;
  /// Limits on `ram_bytes` and `flash_bytes` of the description.
  std::optional<uint64_t> maxRam = std::nullopt;
  std::optional<uint64_t> maxFlash = std::nullopt;
};

/// The files that `emit` would write.
std::vector<std::string> getOutputPaths(const EmitOptions &options);

/// Writes a planned module, and describes it as `describeProgram` does. After a
/// failure, earlier files are as they were.
FailureOr<llvm::json::Object> emit(ModuleOp module, const EmitOptions &options);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_EMIT_H
