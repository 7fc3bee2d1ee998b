#include "compiler/support/Json.h"

#include "compiler/support/Text.h"
#include "mlir/IR/Diagnostics.h"
#include "runtime/platform/LfsPointer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::precast {

llvm::Expected<llvm::json::Value> parseJson(StringRef bytes) {
  if (::precast::runtime::isLfsPointer(bytes))
    return llvm::createStringError(Twine("it is ") +
                                   ::precast::runtime::kLfsAdvice);
  std::string text = decodeText(bytes);
  blankComments(text);
  if (nestsTooDeeply(text))
    return llvm::createStringError("it nests deeper than the limit of " +
                                   Twine(kMaxTextDepth));
  return llvm::json::parse(text);
}

FailureOr<llvm::json::Value> readJsonFile(StringRef path, Location loc) {
  // A pipe will do, but a device may never end.
  if (llvm::sys::fs::get_file_type(path) ==
      llvm::sys::fs::file_type::character_file)
    return emitError(loc) << "cannot read " << path << ": it is a device";
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return emitError(loc) << "cannot read " << path << ": "
                          << file.getError().message();
  llvm::Expected<llvm::json::Value> parsed = parseJson((*file)->getBuffer());
  if (!parsed)
    return emitError(loc) << path << " is not JSON: "
                          << llvm::toString(parsed.takeError());
  return std::move(*parsed);
}

} // namespace mlir::precast
