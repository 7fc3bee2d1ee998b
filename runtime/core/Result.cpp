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

void Status::appendFormatted(const char *format, uint32_t kinds,
                             va_list arguments) {
  text[length] = '\0';
  for (; *format != '\0'; ++format) {
    if (format[0] != '{' || format[1] != '}' || kinds == message::End) {
      appendText({format, 1});
      continue;
    }
    ++format;
    uint32_t kind = kinds % (1 << message::kKindBits);
    kinds >>= message::kKindBits;
    if (kind == message::Int32) {
      appendInteger(va_arg(arguments, int32_t), /*isSigned=*/true);
    } else if (kind == message::UInt32) {
      appendInteger(va_arg(arguments, uint32_t), /*isSigned=*/false);
    } else if (kind == message::Int64 || kind == message::UInt64) {
      appendInteger(va_arg(arguments, uint64_t), kind == message::Int64);
    } else if (kind == message::CString) {
      appendText(va_arg(arguments, const char *));
    } else if (kind == message::Text) {
      appendText(*va_arg(arguments, const std::string_view *));
    } else {
      message::Shape shape = *va_arg(arguments, const message::Shape *);
      appendText("[");
      for (size_t axis = 0; axis < shape.size(); ++axis)
        append(axis == 0 ? "{}" : ", {}", shape[axis]);
      appendText("]");
    }
  }
}

Status::Status(const char *format, StatusCode code, uint32_t kinds, ...)
    : statusCode(code) {
  va_list arguments;
  va_start(arguments, kinds);
  appendFormatted(format, kinds, arguments);
  va_end(arguments);
}

void Status::appendPacked(const char *format, uint32_t kinds, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  appendFormatted(format, kinds, arguments);
  va_end(arguments);
}

} // namespace precast::runtime
