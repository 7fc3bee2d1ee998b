#ifndef PRECAST_COMPILER_IMPORT_MAPPEDFILE_H
#define PRECAST_COMPILER_IMPORT_MAPPEDFILE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::precast {

/// Starts an error, with whatever says what was being read.
using ErrorEmitter = function_ref<InFlightDiagnostic()>;

/// A read-only file in memory. Copies share one mapping.
class MappedFile {
public:
  static FailureOr<MappedFile> open(StringRef path, ErrorEmitter emitError);

  StringRef getBytes() const { return buffer->getBuffer(); }

  /// A constant whose values are `bytes`, which lie in this file at any
  /// alignment. A large one is not copied, and keeps the file mapped.
  TypedAttr getConstant(RankedTensorType type, StringRef bytes,
                        StringRef name) const;

private:
  explicit MappedFile(std::shared_ptr<llvm::MemoryBuffer> buffer)
      : buffer(std::move(buffer)) {}

  std::shared_ptr<llvm::MemoryBuffer> buffer;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_MAPPEDFILE_H
