#include "compiler/emit/PendingFile.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

namespace mlir::precast {

namespace fs = llvm::sys::fs;

/// Several may be pending for one destination, also within a process.
static std::string getUniqueTag() {
  static std::atomic<unsigned> count;
  return std::to_string(llvm::sys::Process::getProcessId()) + "-" +
         std::to_string(count++);
}

PendingFile::PendingFile(std::string destination, MLIRContext *context)
    : loc(UnknownLoc::get(context)), destination(std::move(destination)),
      partial(this->destination + "." + getUniqueTag() + ".partial"),
      path(partial) {}

PendingFile::~PendingFile() {
  if (stream) {
    stream->clear_error();
    std::ignore = fs::remove(partial);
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
  llvm::sys::RemoveFileOnSignal(partial);
  int descriptor = -1;
  if (failed(check(fs::openFileForWrite(partial, descriptor))))
    return failure();
  stream.emplace(descriptor, /*shouldClose=*/true);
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
