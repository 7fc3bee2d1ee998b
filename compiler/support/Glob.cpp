#include "compiler/support/Glob.h"

#include <optional>

namespace mlir::precast {

using llvm::StringRef;

bool matchesGlob(StringRef pattern, StringRef name) {
  // What follows the last star, and the text that the star has not taken.
  std::optional<std::pair<StringRef, StringRef>> retry;
  while (!name.empty()) {
    if (pattern.consume_front("*")) {
      retry = {pattern, name};
    } else if (pattern.starts_with('?') || pattern.starts_with(name.front())) {
      pattern = pattern.drop_front();
      name = name.drop_front();
    } else if (retry) {
      retry->second = retry->second.drop_front();
      std::tie(pattern, name) = *retry;
    } else {
      return false;
    }
  }
  return pattern.ltrim('*').empty();
}

} // namespace mlir::precast
