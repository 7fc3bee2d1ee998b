#ifndef PRECAST_COMPILER_SUPPORT_TEMPORARYFOLDER_H
#define PRECAST_COMPILER_SUPPORT_TEMPORARYFOLDER_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::precast {

/// A new folder among the system's temporary files, removed with its owner.
class TemporaryFolder {
public:
  static llvm::Expected<TemporaryFolder> create();

  TemporaryFolder(TemporaryFolder &&other) noexcept
      : path(std::exchange(other.path, "")) {}
  ~TemporaryFolder();

  std::string getFile(StringRef name) const { return path + "/" + name.str(); }

private:
  explicit TemporaryFolder(std::string path) : path(std::move(path)) {}

  std::string path;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_TEMPORARYFOLDER_H
