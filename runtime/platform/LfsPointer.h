// Git leaves a few lines of text in place of a large file that was not fetched.

#ifndef PRECAST_RUNTIME_PLATFORM_LFSPOINTER_H
#define PRECAST_RUNTIME_PLATFORM_LFSPOINTER_H

#include <string_view>

namespace precast::runtime {

inline constexpr char kLfsAdvice[] = "a Git LFS pointer, and not the file "
                                     "itself; fetch that with `git lfs pull`";

inline bool isLfsPointer(std::string_view contents) {
  constexpr std::string_view kStart =
      "version https://git-lfs.github.com/spec/";
  constexpr size_t kSizeBound = 1024;
  return contents.size() < kSizeBound &&
         contents.substr(0, kStart.size()) == kStart;
}

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_PLATFORM_LFSPOINTER_H
