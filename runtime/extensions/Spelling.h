// Names as people type them.

#ifndef PRECAST_RUNTIME_EXTENSIONS_SPELLING_H
#define PRECAST_RUNTIME_EXTENSIONS_SPELLING_H

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

namespace precast::runtime {

/// For ASCII, whatever the locale.
inline char toLower(char character) {
  return character >= 'A' && character <= 'Z' ? char(character - 'A' + 'a')
                                              : character;
}

inline bool equalsIgnoringCase(std::string_view lhs, std::string_view rhs) {
  return std::equal(
      lhs.begin(), lhs.end(), rhs.begin(), rhs.end(),
      [](char left, char right) { return toLower(left) == toLower(right); });
}

/// In either case. `extension` has its dot.
inline bool hasExtension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         equalsIgnoringCase(path.substr(path.size() - extension.size()),
                            extension);
}

/// Picks, of the names that it is shown, the one that a word was meant to be.
class Suggestion {
public:
  explicit Suggestion(std::string_view word)
      : word(word), least(std::max<size_t>(word.size() / 3, 1) + 1) {}

  /// A name counts if it starts with the word, or is a few edits from it.
  void consider(std::string_view name) {
    constexpr size_t kShortestStart = 5;
    bool isStart = word.size() >= kShortestStart && name.size() > word.size() &&
                   equalsIgnoringCase(name.substr(0, word.size()), word);
    if (size_t edits = isStart ? 1 : countEdits(name); edits < least) {
      least = edits;
      best = name;
    }
  }

  /// The end of a message, or nothing.
  std::string str() const {
    return best.empty() ? "" : "; did you mean " + best + "?";
  }

private:
  /// Swapping two neighbours is one edit, and changing case is none.
  size_t countEdits(std::string_view name) const {
    constexpr size_t kLongest = 256;
    if (std::max(word.size(), name.size()) > kLongest)
      return SIZE_MAX;
    auto same = [&](size_t row, size_t column) {
      return toLower(word[row - 1]) == toLower(name[column - 1]);
    };
    std::vector<size_t> current(name.size() + 1), last = current,
                                                  older = current;
    std::iota(current.begin(), current.end(), 0);
    for (size_t row = 1; row <= word.size(); ++row) {
      older.swap(last);
      last.swap(current);
      current[0] = row;
      for (size_t column = 1; column <= name.size(); ++column) {
        current[column] =
            std::min({last[column - 1] + (same(row, column) ? 0 : 1),
                      last[column] + 1, current[column - 1] + 1});
        if (row > 1 && column > 1 && same(row, column - 1) &&
            same(row - 1, column))
          current[column] = std::min(current[column], older[column - 2] + 1);
      }
    }
    return current.back();
  }

  std::string word, best;
  size_t least;
};

template <typename Names>
std::string suggest(std::string_view word, const Names &names) {
  Suggestion suggestion(word);
  for (const auto &name : names)
    suggestion.consider(name);
  return suggestion.str();
}

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_SPELLING_H
