#ifndef PRECAST_TOOLS_PRECAST_RUN_PRINTING_H
#define PRECAST_TOOLS_PRECAST_RUN_PRINTING_H

#include <algorithm>
#include <cstdint>
#include <string>

namespace precast::run {

/// A model's names must not steer the terminal or break a row.
inline std::string makePrintable(std::string_view text) {
  std::string result(text);
  std::replace_if(
      result.begin(), result.end(),
      [](uint8_t byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return result;
}

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_PRINTING_H
