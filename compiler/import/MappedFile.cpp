#include "compiler/import/MappedFile.h"

#include "dialects/graph/Constants.h"
#include "mlir/IR/AsmState.h"
#include "runtime/platform/LfsPointer.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::precast {

FailureOr<MappedFile> MappedFile::open(StringRef path, ErrorEmitter emitError) {
  auto refuse = [&](const Twine &reason) -> LogicalResult {
    return emitError() << "cannot read \"" << path << "\": " << reason;
  };
  llvm::sys::fs::file_status status;
  if (std::error_code error = llvm::sys::fs::status(path, status))
    return refuse(error.message());
  if (llvm::sys::fs::is_directory(status))
    return refuse("it is a folder, not a regular file; name a file in it");
  // A pipe or a device cannot be mapped, and may never end.
  if (!llvm::sys::fs::is_regular_file(status))
    return refuse("it is not a regular file");
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!buffer)
    return refuse(buffer.getError().message());
  if (runtime::isLfsPointer((*buffer)->getBuffer()))
    return refuse(Twine("it is ") + runtime::kLfsAdvice);
  return MappedFile(std::move(*buffer));
}

TypedAttr MappedFile::getConstant(RankedTensorType type, StringRef bytes,
                                  StringRef name) const {
  ArrayRef<char> data(bytes.data(), bytes.size());
  if (data.size() <= graph::kMaxEagerBytes)
    return graph::copyToAttr(type, data);
  auto keepMapped = [owner = buffer](void *, size_t, size_t) {};
  return DenseResourceElementsAttr::get(
      type, name.empty() ? "constant" : name,
      UnmanagedAsmResourceBlob::allocateWithAlign(data, /*align=*/1,
                                                  std::move(keepMapped)));
}

} // namespace mlir::precast
