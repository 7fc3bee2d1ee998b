// Text files as editors and shells save them.

#ifndef PRECAST_COMPILER_SUPPORT_TEXT_H
#define PRECAST_COMPILER_SUPPORT_TEXT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::precast {

/// UTF-8 with no byte order mark, from that or from UTF-16 with one, which
/// Windows PowerShell writes.
std::string decodeText(StringRef bytes);

/// The position after the string whose opening quote is at `start`.
size_t skipString(StringRef text, size_t start);

/// Overwrites with blanks the comments outside double quotes: from `//` or `#`
/// to the end of the line, and between `/*` and `*/`.
void blankComments(std::string &text);

/// The parsers of JSON and of MLIR recurse.
constexpr int kMaxTextDepth = 200;

/// Whether brackets of any kind outside double quotes pass that depth.
bool nestsTooDeeply(StringRef text);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_TEXT_H
