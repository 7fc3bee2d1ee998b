#include "runtime/platform/Mapping.h"

#include "runtime/core/Sizes.h"
#include "runtime/platform/LfsPointer.h"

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

static size_t getPageSize() { return sysconf(_SC_PAGESIZE); }

Result<Mapping> Mapping::mapRange(const FileRange &range) {
  if (range.size == 0)
    return Mapping();
  struct stat info;
  if (fstat(range.descriptor, &info) != 0)
    return reportErrno("read", "the descriptor");
  if (!S_ISREG(info.st_mode))
    return Status(StatusCode::InvalidFile,
                  "the descriptor is not of a regular file");
  // Touching a page past the end of the file would raise SIGBUS.
  if (!fitsWithin(range.offset, range.size, info.st_size))
    return Status(StatusCode::InvalidFile,
                  "{} bytes at offset {} do not fit in a file of {}",
                  range.size, range.offset, info.st_size);
  if (range.size > uint64_t(PTRDIFF_MAX))
    return Status(StatusCode::OutOfMemory, "the range is too large to map");
  size_t lead = range.offset % getPageSize();
  void *start = mmap(nullptr, lead + range.size, PROT_READ, MAP_PRIVATE,
                     range.descriptor, static_cast<off_t>(range.offset - lead));
  if (start == MAP_FAILED)
    return reportErrno("map", "the descriptor");
  return Mapping(static_cast<uint8_t *>(start) + lead, range.size);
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
    Mapping mapped(start, size);
    if (isLfsPointer({static_cast<const char *>(start), size}))
      return Status(StatusCode::InvalidFile, "{} is {}", path, kLfsAdvice);
    return mapped;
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

void Mapping::releaseFilePages(Span<const uint8_t> part) {
  size_t lead = reinterpret_cast<uintptr_t>(part.data()) % getPageSize();
  // It is only advice, so a failure does no harm.
  madvise(const_cast<uint8_t *>(part.data()) - lead, part.size(),
          MADV_DONTNEED);
}

Mapping::~Mapping() {
  if (bytes.empty())
    return;
  size_t lead = reinterpret_cast<uintptr_t>(bytes.data()) % getPageSize();
  munmap(bytes.data() - lead, lead + bytes.size());
}

} // namespace precast::runtime
