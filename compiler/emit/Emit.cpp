#include "compiler/emit/Passes.h"
#include "compiler/emit/ProgramWriter.h"
#include "runtime/extensions/LoadedProgram.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

#include <unistd.h>

namespace mlir::precast {

#define GEN_PASS_DEF_EMITPASS
#include "compiler/emit/Passes.h.inc"

namespace fs = llvm::sys::fs;

namespace {
/// A file being written beside its destination. Unless it has been moved, it is
/// removed in the end, or when a signal comes.
class PendingFile {
public:
  PendingFile() = default;
  PendingFile(const PendingFile &) = delete;
  ~PendingFile() {
    if (stream)
      stream->clear_error();
    if (!path.empty())
      std::ignore = fs::remove(path);
    llvm::sys::DontRemoveFileOnSignal(path);
  }

  std::error_code open(const std::string &destination) {
    path = destination + "." + std::to_string(getpid()) + ".partial";
    llvm::sys::RemoveFileOnSignal(path);
    int descriptor = -1;
    if (std::error_code error = fs::openFileForWrite(path, descriptor))
      return error;
    stream.emplace(descriptor, /*shouldClose=*/true);
    return {};
  }

  llvm::raw_fd_ostream &getStream() { return *stream; }
  const std::string &getPath() const { return path; }

  std::error_code close() {
    stream->close();
    return stream->error();
  }

private:
  std::string path;
  std::optional<llvm::raw_fd_ostream> stream;
};
} // namespace

static LogicalResult emitFiles(ModuleOp module, const std::string &path) {
  Location loc = UnknownLoc::get(module.getContext());
  auto check = [&](std::error_code error, StringRef file) -> LogicalResult {
    if (error)
      return emitError(loc)
             << "cannot write " << file << ": " << error.message();
    return success();
  };
  std::string weightsPath = runtime::getWeightsPath(path);
  // A rename would replace a device or a pipe, not write to it.
  for (const std::string &file : {path, weightsPath})
    if (fs::exists(file) && !fs::is_regular_file(file))
      return emitError(loc)
             << "cannot write " << file << ": it is not a regular file";

  PendingFile program, weights;
  if (failed(check(program.open(path), path)) ||
      failed(check(weights.open(weightsPath), weightsPath)))
    return failure();
  WeightsWriter writer(weights.getStream());
  if (failed(writeProgram(module, program.getStream(), writer)) ||
      failed(check(program.close(), path)) ||
      failed(check(weights.close(), weightsPath)))
    return failure();

  // The loader also looks for weights under their hash. So at every step the
  // program in place, old or new, finds its own.
  std::string hashedPath =
      runtime::getHashedWeightsPath(path, writer.getHash());
  if (failed(check(fs::rename(weights.getPath(), hashedPath), weightsPath)))
    return failure();
  if (failed(check(fs::rename(program.getPath(), path), path))) {
    std::ignore = fs::remove(hashedPath);
    return failure();
  }
  return check(fs::rename(hashedPath, weightsPath), weightsPath);
}

namespace {
struct EmitPass : impl::EmitPassBase<EmitPass> {
  using EmitPassBase::EmitPassBase;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (path.empty()) {
      getOperation().emitError("the option `path` is required");
      return signalPassFailure();
    }
    if (failed(emitFiles(getOperation(), path)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
