// What LLVM's JSON needs before it meets a user's data.

#ifndef PRECAST_COMPILER_SUPPORT_JSON_H
#define PRECAST_COMPILER_SUPPORT_JSON_H

#include "mlir/IR/Location.h"
#include "llvm/Support/JSON.h"

#include <cmath>

namespace mlir::precast {

/// Names come from models, and need not be valid UTF-8.
inline llvm::json::Value toJsonText(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text)
                                  : llvm::json::fixUTF8(text);
}

/// What is not finite becomes a string.
inline llvm::json::Value toJsonNumber(double number) {
  if (std::isnan(number))
    return "NaN";
  if (std::isinf(number))
    return number < 0 ? "-Infinity" : "Infinity";
  return number;
}

/// For text that may be anything. It refuses a repeated key, and nesting that
/// would overflow the parser's stack. It takes comments and the encodings of
/// Windows.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef bytes);

/// Reports at `loc` a file that cannot be read or parsed.
FailureOr<llvm::json::Value> readJsonFile(StringRef path, Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_JSON_H
