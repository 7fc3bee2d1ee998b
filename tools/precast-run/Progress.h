#ifndef PRECAST_TOOLS_PRECAST_RUN_PROGRESS_H
#define PRECAST_TOOLS_PRECAST_RUN_PROGRESS_H

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <unistd.h>

namespace precast::run {

class Stopwatch {
public:
  double getMilliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start)
        .count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

/// A line on a terminal that counts slow steps, and is erased afterwards.
class Progress {
public:
  Progress(const char *noun, int64_t total, int descriptor)
      : noun(noun), total(total), descriptor(descriptor) {}

  ~Progress() {
    if (isShown)
      dprintf(descriptor, "\r\033[K");
  }

  void update(int64_t done) {
    constexpr double kIntervalMs = 100;
    if (!isTerminal || sinceShown.getMilliseconds() < kIntervalMs)
      return;
    dprintf(descriptor, "\r%" PRId64 " of %" PRId64 " %s", done, total, noun);
    sinceShown = {};
    isShown = true;
  }

private:
  const char *noun;
  int64_t total;
  int descriptor;
  bool isTerminal = isatty(descriptor) != 0;
  bool isShown = false;
  Stopwatch sinceShown;
};

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_PROGRESS_H
