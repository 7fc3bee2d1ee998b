#include "compiler/support/Text.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

namespace mlir::precast {

std::string decodeText(StringRef bytes) {
  // A copy, since the conversion needs aligned code units.
  std::string text = bytes.str(), decoded;
  if (ArrayRef units(text.data(), text.size());
      llvm::hasUTF16ByteOrderMark(units) &&
      llvm::convertUTF16ToUTF8String(units, decoded))
    return decoded;
  if (bytes.starts_with("\xef\xbb\xbf"))
    text.erase(0, 3);
  return text;
}

size_t skipString(StringRef text, size_t start) {
  size_t index = start + 1;
  while (index < text.size() && text[index] != '"')
    index += text[index] == '\\' ? 2 : 1;
  return index + 1;
}

/// 0 unless `rest` starts with a whole comment.
static size_t measureComment(StringRef rest) {
  if (rest.starts_with("//") || rest.starts_with("#"))
    return std::min(rest.find_first_of("\r\n"), rest.size());
  size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : StringRef::npos;
  return end == StringRef::npos ? 0 : end + 2;
}

void blankComments(std::string &text) {
  for (size_t index = 0; index < text.size();) {
    StringRef rest = StringRef(text).drop_front(index);
    if (size_t length = measureComment(rest)) {
      // Line ends stay, for the numbers in messages.
      std::replace_if(
          &text[index], &text[index] + length,
          [](char each) { return each != '\n'; }, ' ');
      index += length;
    } else if (rest.starts_with("/*")) {
      return;
    } else {
      index = rest.starts_with("\"") ? skipString(text, index) : index + 1;
    }
  }
}

bool nestsTooDeeply(StringRef text) {
  int depth = 0;
  for (size_t index = 0; index < text.size() && depth <= kMaxTextDepth;) {
    StringRef rest = text.drop_front(index);
    if (rest.starts_with("\"")) {
      index = skipString(text, index);
    } else if (rest.starts_with("//") || rest.starts_with("->")) {
      index += std::max<size_t>(measureComment(rest), 2);
    } else {
      depth += int(StringRef("[{(<").contains(rest.front())) -
               int(depth > 0 && StringRef("]})>").contains(rest.front()));
      ++index;
    }
  }
  return depth > kMaxTextDepth;
}

} // namespace mlir::precast
