#include "tools/precast-run/Json.h"

#include <cmath>
#include <cstdint>
#include <cstdio>

namespace precast::run::json {

/// The length of the character that starts `text`, or 0 if it is not UTF-8.
static size_t measureCharacter(std::string_view text) {
  auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80)
    return 1;
  size_t length = lead >= 0xf0 ? 4 : (lead >= 0xe0 ? 3 : 2);
  if (lead < 0xc0 || lead >= 0xf8 || length > text.size())
    return 0;
  uint32_t code = lead & (0x7f >> length);
  for (char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  bool isSurrogate = code >= 0xd800 && code < 0xe000;
  bool isValid = code >= kLeastOfLength[length] && code <= 0x10ffff;
  return isValid && !isSurrogate ? length : 0;
}

std::string formatString(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    size_t length = measureCharacter(text);
    auto lead = static_cast<uint8_t>(text[0]);
    if (length == 0 || lead < ' ') {
      char escape[8];
      std::snprintf(escape, sizeof(escape), "\\u%04x",
                    length == 0 ? 0xfffd : lead);
      result += escape;
    } else {
      if (lead == '"' || lead == '\\')
        result += '\\';
      result += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result + '"';
}

std::string formatNumber(double value) {
  if (!std::isfinite(value))
    return "null";
  char text[32];
  std::snprintf(text, sizeof(text), "%.9g", value);
  return text;
}

static std::string join(const std::vector<std::string> &parts) {
  std::string result;
  for (const std::string &part : parts)
    result.append(result.empty() ? "" : ", ").append(part);
  return result;
}

std::string formatArray(const std::vector<std::string> &elements) {
  return '[' + join(elements) + ']';
}

std::string formatObject(const Members &members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto &[key, value] : members)
    parts.push_back(formatString(key) + ": " + value);
  return '{' + join(parts) + '}';
}

} // namespace precast::run::json
