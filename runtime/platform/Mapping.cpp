#include "runtime/platform/Mapping.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace precast::runtime {

static Status reportErrno(const char *action, const char *object) {
  return Status(errno == ENOENT ? StatusCode::NotFound
                                : StatusCode::SystemError,
                "cannot {} {}: {}", action, object, std::strerror(errno));
}

Result<Mapping> Mapping::mapFile(const char *path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return reportErrno("open", path);

  auto mapDescriptor = [&]() -> Result<Mapping> {
    struct stat info;
    if (fstat(descriptor, &info) != 0)
      return reportErrno("read", path);
    if (!S_ISREG(info.st_mode))
      return Status(StatusCode::InvalidFile, "{} is not a regular file", path);
    if (static_cast<uint64_t>(info.st_size) > uint64_t(PTRDIFF_MAX))
      return Status(StatusCode::OutOfMemory, "{} is too large to map", path);
    auto size = static_cast<size_t>(info.st_size);
    if (size == 0)
      return Mapping();
    void *start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
      return reportErrno("map", path);
    return Mapping(start, size);
  };
  Result<Mapping> mapping = mapDescriptor();
  close(descriptor);
  return mapping;
}

Result<Mapping> Mapping::mapCode(Span<const uint8_t> code) {
  if (code.empty())
    return Mapping();
  void *start = mmap(nullptr, code.size(), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return reportErrno("map", "memory for code");
  Mapping mapping(start, code.size());
  std::memcpy(start, code.data(), code.size());
  if (mprotect(start, code.size(), PROT_READ | PROT_EXEC) != 0)
    return reportErrno("make", "code executable");
  char *first = static_cast<char *>(start);
  __builtin___clear_cache(first, first + code.size());
  return mapping;
}

Mapping::~Mapping() {
  if (!bytes.empty())
    munmap(bytes.data(), bytes.size());
}

} // namespace precast::runtime
