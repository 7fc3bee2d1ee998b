#include "compiler/support/Json.h"

#include "compiler/support/Text.h"
#include "mlir/IR/Diagnostics.h"
#include "runtime/platform/LfsPointer.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::precast {

/// LLVM's parser keeps the last of two, and so would lose an edit unseen.
/// `text` is valid JSON.
static llvm::Error refuseRepeatedKeys(StringRef text) {
  std::vector<llvm::StringSet<>> objects;
  for (size_t index = 0, next = 0; index < text.size(); index = next) {
    next = text[index] == '"' ? skipString(text, index) : index + 1;
    if (text[index] == '{')
      objects.emplace_back();
    if (text[index] == '}')
      objects.pop_back();
    if (text[index] != '"' || !text.substr(next).ltrim().starts_with(":"))
      continue;
    StringRef quoted = text.slice(index, next);
    llvm::json::Value key = llvm::cantFail(llvm::json::parse(quoted));
    if (!objects.back().insert(*key.getAsString()).second)
      return llvm::createStringError(
          "line " + Twine(text.take_front(index).count('\n') + 1) +
          " repeats the key " + quoted);
  }
  return llvm::Error::success();
}

llvm::Expected<llvm::json::Value> parseJson(StringRef bytes) {
  if (::precast::runtime::isLfsPointer(bytes))
    return llvm::createStringError(Twine("it is ") +
                                   ::precast::runtime::kLfsAdvice);
  std::string text = decodeText(bytes);
  blankComments(text);
  if (nestsTooDeeply(text))
    return llvm::createStringError("it nests deeper than the limit of " +
                                   Twine(kMaxTextDepth));
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (value)
    if (llvm::Error error = refuseRepeatedKeys(text))
      return error;
  return value;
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
