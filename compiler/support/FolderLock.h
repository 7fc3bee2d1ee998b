#ifndef PRECAST_COMPILER_SUPPORT_FOLDERLOCK_H
#define PRECAST_COMPILER_SUPPORT_FOLDERLOCK_H

#include "llvm/ADT/StringRef.h"

namespace mlir::precast {

/// While it lives, no other compile starts or moves a file in the folder that
/// holds `file`. The lock is on a hidden file that lasts as long, since a
/// user's script may hold that of the folder. Where there are no locks it does
/// nothing.
class FolderLock {
public:
  explicit FolderLock(llvm::StringRef file);
  FolderLock(const FolderLock &) = delete;
  ~FolderLock();

  const std::string &getFolder() const { return folder; }
  bool isHeld() const { return descriptor >= 0; }

private:
  std::string folder, path;
  int descriptor = -1;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_FOLDERLOCK_H
