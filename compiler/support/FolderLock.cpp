#include "compiler/support/FolderLock.h"

#include "compiler/support/Paths.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace mlir::precast {

namespace sys = llvm::sys;

FolderLock::FolderLock(llvm::StringRef file)
    : folder(getFolderOf(file)), path(folder + "/.precast.lock") {
  while (true) {
    descriptor =
        open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
      return;
    bool isLocked =
        sys::RetryAfterSignal(-1, ::flock, descriptor, LOCK_EX) == 0;
    // The last holder removes the file, and another may then have made a new
    // one.
    sys::fs::file_status opened, named;
    if (isLocked && !sys::fs::status(descriptor, opened) &&
        !sys::fs::status(path, named) && sys::fs::equivalent(opened, named)) {
      sys::RemoveFileOnSignal(path);
      return;
    }
    close(std::exchange(descriptor, -1));
    if (!isLocked) {
      unlink(path.c_str());
      return;
    }
  }
}

FolderLock::~FolderLock() {
  if (!isHeld())
    return;
  sys::DontRemoveFileOnSignal(path);
  unlink(path.c_str());
  close(descriptor);
}

} // namespace mlir::precast
