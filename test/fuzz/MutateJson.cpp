// Changes one value of the JSON that lies anywhere in an input.

#include "test/fuzz/Mutation.h"

#include <map>
#include <vector>

namespace precast::fuzz {

namespace {
struct Place {
  /// The nearest key before it, which tells what it means.
  std::string_view key;
  size_t start, size;
};
} // namespace

/// Numbers, strings, and lists and objects with all that they hold.
static std::vector<Place> findPlaces(std::string_view text) {
  std::vector<Place> places, open;
  std::string_view key;
  for (size_t index = 0; index < text.size(); ++index) {
    char next = text[index];
    if (next == '[' || next == '{') {
      open.push_back({key, index, 0});
    } else if ((next == ']' || next == '}') && !open.empty()) {
      key = open.back().key;
      places.push_back({key, open.back().start, index + 1 - open.back().start});
      open.pop_back();
    } else if (!open.empty() &&
               (next == '"' || next == '-' || (next >= '0' && next <= '9'))) {
      size_t last = next == '"'
                        ? text.find('"', index + 1)
                        : text.find_first_not_of("0123456789.eE+-", index) - 1;
      if (last >= text.size() - 1)
        break;
      Place place = {key, index, last + 1 - index};
      if (text[last + 1] == ':')
        key = text.substr(place.start, place.size);
      else
        places.push_back(place);
      index = last;
    }
  }
  return places;
}

std::string mutate(std::string_view input, Random &random) {
  constexpr const char *kOdd[] = {"null", "[]",   "{}",     "\"\"", "true",
                                  "0.5",  "1e39", "-1e308", "1e-46"};
  constexpr size_t kKept = 300;
  std::vector<Place> places = findPlaces(input);
  if (places.empty())
    return "";
  auto [key, start, size] = pick(places, random);
  std::string value(input.substr(start, size));

  // Values of earlier inputs, so that one model gets another's ops and
  // arguments.
  static std::map<std::string, std::vector<std::string>> seen;
  std::vector<std::string> &alike =
      seen[std::string(key) + (value[0] < '[' ? ' ' : value[0])];
  (alike.size() < kKept ? alike.emplace_back() : pick(alike, random)) = value;

  unsigned choice = random() % 10;
  if (choice == 0)
    value = pick(kOdd, random);
  else if (choice == 1 && (input[start - (start > 0 ? 1 : 0)] == '[' ||
                           input.substr(start + size, 1) == "]"))
    value += "," + value;
  else if (choice < 4 || value.find_first_of("\"[{") == 0)
    value = pick(alike, random);
  else
    value = std::to_string(
        pickNumber(std::strtoll(value.c_str(), nullptr, 10), random));
  return std::string(input).replace(start, size, value);
}

} // namespace precast::fuzz
