#include "compiler/support/TemporaryFolder.h"

#include "llvm/Support/FileSystem.h"

namespace mlir::precast {

llvm::Expected<TemporaryFolder> TemporaryFolder::create() {
  SmallString<128> path;
  if (std::error_code error =
          llvm::sys::fs::createUniqueDirectory("precast", path))
    return llvm::createStringError("cannot make a temporary folder (" +
                                   error.message() + "); check TMPDIR");
  return TemporaryFolder(path.str().str());
}

TemporaryFolder::~TemporaryFolder() {
  if (!path.empty())
    std::ignore = llvm::sys::fs::remove_directories(path);
}

} // namespace mlir::precast
