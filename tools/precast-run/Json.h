// JSON values, as their text.

#ifndef PRECAST_TOOLS_PRECAST_RUN_JSON_H
#define PRECAST_TOOLS_PRECAST_RUN_JSON_H

#include <string>
#include <string_view>
#include <vector>

namespace precast::run::json {

using Members = std::vector<std::pair<std::string_view, std::string>>;

/// Bytes that are not UTF-8 become U+FFFD.
std::string formatString(std::string_view text);

/// Infinity and NaN, which JSON lacks, become null.
std::string formatNumber(double value);

std::string formatArray(const std::vector<std::string> &elements);
std::string formatObject(const Members &members);

} // namespace precast::run::json

#endif // PRECAST_TOOLS_PRECAST_RUN_JSON_H
