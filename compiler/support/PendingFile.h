#ifndef PRECAST_COMPILER_SUPPORT_PENDINGFILE_H
#define PRECAST_COMPILER_SUPPORT_PENDINGFILE_H

#include "mlir/IR/Location.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::precast {

/// A file being written beside its destination. Unless it has been moved, it is
/// removed in the end, or when a signal comes, or after a kill by the next one
/// to be opened in that folder. Each step reports its own error.
class PendingFile {
public:
  PendingFile(std::string destination, MLIRContext *context);
  PendingFile(const PendingFile &) = delete;
  ~PendingFile();

  LogicalResult open();
  llvm::raw_fd_ostream &getStream() { return *stream; }
  LogicalResult close();

  /// Where it is now.
  const std::string &getPath() const { return path; }
  /// To its destination, or to a stop on the way.
  LogicalResult move() { return moveTo(destination); }
  LogicalResult moveTo(const std::string &target);

private:
  LogicalResult check(std::error_code error) const;

  Location loc;
  std::string destination, partial, path;
  /// Its lock tells others that the file is in use. It outlasts the stream.
  int descriptor = -1;
  std::optional<llvm::raw_fd_ostream> stream;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_PENDINGFILE_H
