#include "runtime/backends/qnn/htp/ChildProcess.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace precast::runtime::qnn {

namespace {

/// What the child writes first. That many bytes follow it.
struct Reply {
  Status status;
  uint64_t bytes = 0;
};

/// Repeats `read` or `write` until it has moved all of the bytes.
template <typename Transfer>
bool transferAll(Transfer transfer, int descriptor, void *data, size_t size) {
  auto *cursor = static_cast<char *>(data);
  while (size != 0) {
    ssize_t moved = transfer(descriptor, cursor, size);
    if (moved < 0 && errno == EINTR)
      continue;
    if (moved <= 0)
      return false;
    cursor += moved;
    size -= moved;
  }
  return true;
}

/// The parent's handlers would print, and remove files that it is writing.
void leaveParent() {
  for (int number = 1; number < NSIG; ++number)
    if (std::signal(number, SIG_DFL) == SIG_IGN)
      std::signal(number, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  rlimit noCore = {0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
}

/// It is noexcept, so that nothing can unwind into the parent's code.
[[noreturn]] void serve(int descriptor,
                        const std::function<ChildResult()> &work) noexcept {
  // The pipe may have taken the number of a standard stream that was closed.
  descriptor = fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1);
  leaveParent();
  ChildResult result = work();
  Reply reply = {result.status(), result.ok() ? result->size() : 0};
  if (transferAll(write, descriptor, &reply, sizeof(reply)) && result.ok())
    transferAll(write, descriptor, result->data(), result->size());
  _exit(0);
}

std::optional<ChildResult> receive(int descriptor) {
  Reply reply;
  if (!transferAll(read, descriptor, &reply, sizeof(reply)))
    return std::nullopt;
  if (!reply.status.ok())
    return reply.status;
  std::vector<uint8_t> bytes(reply.bytes);
  if (!transferAll(read, descriptor, bytes.data(), bytes.size()))
    return std::nullopt;
  return bytes;
}

Status cannotStart(const char *what) {
  return Status(StatusCode::SystemError, "cannot start {}: {}", what,
                std::strerror(errno));
}

} // namespace

ChildResult runInChildProcess(const char *what,
                              const std::function<ChildResult()> &work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return cannotStart(what);
  pid_t child = fork();
  if (child == 0) {
    close(ends[0]);
    serve(ends[1], work);
  }
  std::optional<ChildResult> result;
  if (child < 0)
    result = cannotStart(what);
  close(ends[1]);
  if (child > 0)
    result = receive(ends[0]);
  close(ends[0]);

  int outcome = 0;
  while (child > 0 && waitpid(child, &outcome, 0) < 0 && errno == EINTR) {
  }
  if (result)
    return std::move(*result);
  if (WIFSIGNALED(outcome))
    return Status(StatusCode::SystemError, "{} crashed: {}", what,
                  strsignal(WTERMSIG(outcome)));
  return Status(StatusCode::SystemError,
                "{} exited with status {} and no result", what,
                WEXITSTATUS(outcome));
}

} // namespace precast::runtime::qnn
