#include "compiler/support/Json.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBuffer.h"

#include "mlir/Support/LLVM.h"

namespace mlir::precast {

/// LLVM's JSON parser recurses.
static constexpr int kMaxJsonDepth = 200;

static bool nestsTooDeeply(StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t index = 0; index < text.size() && depth <= kMaxJsonDepth;
       ++index) {
    char next = text[index];
    if (next == '\\')
      ++index;
    else if (next == '"')
      inString = !inString;
    else if (!inString)
      depth += (next == '[' || next == '{') - (next == ']' || next == '}');
  }
  return depth > kMaxJsonDepth;
}

llvm::Expected<llvm::json::Value> parseJson(StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  if (nestsTooDeeply(text))
    return llvm::createStringError("it nests more than " +
                                   Twine(kMaxJsonDepth) + " deep");
  return llvm::json::parse(text);
}

FailureOr<llvm::json::Value> readJsonFile(StringRef path, Location loc) {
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
