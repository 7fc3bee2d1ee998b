#include "tools/precast-run/Silence.h"

#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

namespace precast::run {

/// Returns a copy of what `stream` was, or -1 if it is left alone.
static int discard(int stream) {
  int saved = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (saved >= 0)
    dup2(nowhere, stream);
  close(nowhere);
  return saved;
}

static void restore(int stream, int saved) {
  if (saved < 0)
    return;
  std::fflush(nullptr);
  dup2(saved, stream);
  close(saved);
}

Silence::Silence(bool isNeeded) {
  if (!isNeeded)
    return;
  std::fflush(nullptr);
  savedOutput = discard(STDOUT_FILENO);
  savedError = discard(STDERR_FILENO);
}

Silence::~Silence() {
  restore(STDOUT_FILENO, savedOutput);
  restore(STDERR_FILENO, savedError);
}

int Silence::getErrorDescriptor() const {
  return savedError < 0 ? STDERR_FILENO : savedError;
}

} // namespace precast::run
