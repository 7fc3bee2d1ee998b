#include "runtime/platform/SharedMemory.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace precast::runtime {

static Status reportErrno(const char *action) {
  return Status(StatusCode::SystemError, "cannot {} shared memory: {}", action,
                std::strerror(errno));
}

Result<SharedMemory> SharedMemory::create([[maybe_unused]] size_t size) {
#if defined(__linux__) && (!defined(__ANDROID__) || __ANDROID_API__ >= 30)
  SharedMemory file;
  file.descriptor = memfd_create("precast", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  // If it could shrink, a view of it could raise SIGBUS.
  if (file.descriptor < 0 ||
      ftruncate(file.descriptor, static_cast<off_t>(size)) != 0 ||
      fcntl(file.descriptor, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
    return reportErrno("create");
  return map(file.descriptor, size);
#else
  return Status(StatusCode::Unsupported, "this system has no memfd");
#endif
}

Result<SharedMemory> SharedMemory::map(int descriptor, size_t size) {
  SharedMemory memory;
  memory.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  struct stat info;
  if (memory.descriptor < 0 || fstat(descriptor, &info) != 0)
    return reportErrno("open");
  if (size == 0 || size > static_cast<uint64_t>(info.st_size))
    return Status(StatusCode::InvalidArgument,
                  "cannot map {} bytes of shared memory that has {}", size,
                  info.st_size);
  void *start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED)
    return reportErrno("map");
  memory.bytes = {static_cast<uint8_t *>(start), size};
  return memory;
}

SharedMemory::~SharedMemory() {
  if (!bytes.empty())
    munmap(bytes.data(), bytes.size());
  if (descriptor >= 0)
    close(descriptor);
}

} // namespace precast::runtime
