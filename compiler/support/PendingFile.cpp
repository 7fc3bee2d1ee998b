#include "compiler/support/PendingFile.h"

#include "compiler/support/FolderLock.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <fcntl.h>
#include <random>
#include <sys/file.h>
#include <unistd.h>

namespace mlir::precast {

namespace fs = llvm::sys::fs;

static constexpr StringLiteral kPrefix = ".precast-", kSuffix = ".partial";

/// Not the process's number, which compiles in two containers may share.
static std::string getUniqueTag() {
  std::random_device random;
  return llvm::utohexstr(uint64_t(random()) << 32 | random(),
                         /*LowerCase=*/true);
}

static void removeAbandoned(const std::string &folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    StringRef name = llvm::sys::path::filename(entry->path());
    if (!name.starts_with(kPrefix) || !name.ends_with(kSuffix))
      continue;
    int descriptor =
        ::open(entry->path().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
      continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
      std::ignore = fs::remove(entry->path());
    ::close(descriptor);
  }
}

PendingFile::PendingFile(std::string destination, MLIRContext *context)
    : loc(UnknownLoc::get(context)), destination(std::move(destination)) {}

PendingFile::~PendingFile() {
  if (stream)
    stream->clear_error();
  if (descriptor >= 0) {
    std::ignore = fs::remove(partial);
    ::close(descriptor);
  }
  llvm::sys::DontRemoveFileOnSignal(partial);
}

LogicalResult PendingFile::check(std::error_code error) const {
  if (error)
    return emitError(loc) << "cannot write " << destination << ": "
                          << error.message();
  return success();
}

LogicalResult PendingFile::open() {
  // A rename would replace a device or a pipe, not write to it.
  if (fs::exists(destination) && !fs::is_regular_file(destination))
    return emitError(loc) << "cannot write " << destination
                          << ": it is not a regular file";
  FolderLock lock(destination);
  if (lock.isHeld())
    removeAbandoned(lock.getFolder());
  path = partial =
      (lock.getFolder() + "/" + kPrefix + getUniqueTag() + kSuffix).str();
  llvm::sys::RemoveFileOnSignal(partial);
  if (failed(
          check(fs::openFileForWrite(partial, descriptor, fs::CD_CreateNew))))
    return failure();
  // Weights that were private stay so.
  if (llvm::ErrorOr<fs::perms> earlier = fs::getPermissions(destination))
    std::ignore = fs::setPermissions(descriptor, *earlier | fs::owner_read);
  flock(descriptor, LOCK_EX | LOCK_NB);
  int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0)
    return check(llvm::errnoAsErrorCode());
  stream.emplace(copy, /*shouldClose=*/true);
  return success();
}

LogicalResult PendingFile::close() {
  stream->close();
  return check(stream->error());
}

LogicalResult PendingFile::moveTo(const std::string &target) {
  if (failed(check(fs::rename(path, target))))
    return failure();
  path = target;
  return success();
}

} // namespace mlir::precast
