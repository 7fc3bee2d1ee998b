#include "runtime/core/Result.h"

namespace precast::runtime {

void Status::appendText(std::string_view piece) {
  for (char character : piece) {
    if (length == kCapacity - 1) {
      text[length - 1] = text[length - 2] = text[length - 3] = '.';
      break;
    }
    // Names come from files, and must not break the line or drive a terminal.
    bool isControl = static_cast<unsigned char>(character) < ' ';
    text[length++] = isControl ? '?' : character;
  }
  text[length] = '\0';
}

void Status::appendInteger(uint64_t bits, bool isSigned) {
  if (isSigned && static_cast<int64_t>(bits) < 0) {
    appendText("-");
    bits = 0 - bits;
  }
  char digits[20];
  size_t first = sizeof(digits);
  do {
    digits[--first] = static_cast<char>('0' + bits % 10);
    bits /= 10;
  } while (bits != 0);
  appendText({digits + first, sizeof(digits) - first});
}

void Status::appendArgument(const MessageArgument &argument) {
  using Kind = MessageArgument::Kind;
  auto size = static_cast<size_t>(argument.number);
  switch (argument.kind) {
  case Kind::Signed:
  case Kind::Unsigned:
    return appendInteger(argument.number, argument.kind == Kind::Signed);
  case Kind::CString:
    return appendText(static_cast<const char *>(argument.data));
  case Kind::Text:
    return appendText({static_cast<const char *>(argument.data), size});
  case Kind::Shape:
    appendText("[");
    for (size_t axis = 0; axis < size; ++axis) {
      appendText(axis == 0 ? "" : ", ");
      appendInteger(static_cast<const int64_t *>(argument.data)[axis], true);
    }
    return appendText("]");
  }
}

void Status::appendFormatted(const char *format,
                             Span<const MessageArgument> arguments) {
  text[length] = '\0';
  const MessageArgument *next = arguments.begin();
  for (; *format != '\0'; ++format) {
    if (format[0] == '{' && format[1] == '}' && next != arguments.end()) {
      appendArgument(*next++);
      ++format;
    } else {
      appendText({format, 1});
    }
  }
}

} // namespace precast::runtime
