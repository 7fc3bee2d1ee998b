#include "compiler/emit/Emit.h"

#include "compiler/emit/HeaderWriter.h"
#include "compiler/emit/ObjectWriter.h"
#include "compiler/emit/Passes.h"
#include "compiler/emit/ProgramWriter.h"
#include "compiler/inspect/Inspect.h"
#include "compiler/support/FolderLock.h"
#include "compiler/support/PendingFile.h"
#include "runtime/extensions/LoadedProgram.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::precast {

#define GEN_PASS_DEF_EMITPASS
#include "compiler/emit/Passes.h.inc"

static std::string withExtension(StringRef path, StringRef extension) {
  SmallString<128> result(path);
  llvm::sys::path::replace_extension(result, extension);
  return std::string(result);
}

static std::string getWeightsPath(const EmitOptions &options) {
  return options.object ? withExtension(options.path, "weights")
                        : runtime::getWeightsPath(options.path);
}

std::vector<std::string> getOutputPaths(const EmitOptions &options) {
  std::vector<std::string> paths = {options.path};
  if (options.object)
    paths.push_back(withExtension(options.path, "h"));
  if (!options.object || !options.object->holdsWeights)
    paths.push_back(getWeightsPath(options));
  return paths;
}

static LogicalResult checkLimit(const llvm::json::Object &description,
                                StringRef key, std::optional<uint64_t> limit,
                                StringRef what, Location loc) {
  uint64_t bytes = *description.get(key)->getAsUINT64();
  if (!limit || bytes <= *limit)
    return success();
  InFlightDiagnostic error = emitError(loc);
  error << "the model needs " << bytes << " bytes of " << what << ", which is "
        << bytes - *limit << " more than --max-" << what.lower() << " allows";
  if (key == "ram_bytes")
    error << "; its arena takes "
          << *description.get("arena_bytes")->getAsUINT64();
  return error;
}

/// Where an interrupted compile would have left the weights of the program that
/// is at `path` now. Empty if there is no program.
static std::string findHashedWeights(const std::string &path) {
  runtime::Result<runtime::Mapping> file =
      runtime::Mapping::mapFile(path.c_str());
  if (!file.ok())
    return "";
  runtime::Result<uint64_t> hash =
      runtime::Program::readWeightsHash(file->getBytes());
  return hash.ok() ? runtime::getHashedWeightsPath(path, *hash) : "";
}

/// The loader also looks for weights under their hash. So at every step the
/// program in place, old or new, finds its own.
static LogicalResult moveProgram(PendingFile &program, PendingFile &weights,
                                 const std::string &path, uint64_t hash) {
  FolderLock lock(path);
  std::string earlier = findHashedWeights(path);
  std::string hashed = runtime::getHashedWeightsPath(path, hash);
  if (failed(weights.moveTo(hashed)))
    return failure();
  bool isReplaced = succeeded(program.move());
  if (earlier != hashed)
    std::ignore = llvm::sys::fs::remove(isReplaced ? earlier : hashed);
  return isReplaced ? weights.move() : failure();
}

static LogicalResult emitObject(ModuleOp module, const EmitOptions &options,
                                const llvm::json::Object &description,
                                const PendingFile &program,
                                PendingFile &weights) {
  MLIRContext *context = module.getContext();
  PendingFile object(options.path, context);
  PendingFile header(withExtension(options.path, "h"), context);
  if (failed(object.open()) || failed(header.open()) ||
      failed(writeObject(module, program.getPath(), weights.getPath(),
                         *options.object, object.getStream())))
    return failure();
  writeHeader(description, *options.object, header.getStream());
  if (failed(object.close()) || failed(header.close()))
    return failure();
  FolderLock lock(options.path);
  if ((!options.object->holdsWeights && failed(weights.move())) ||
      failed(header.move()))
    return failure();
  return object.move();
}

FailureOr<llvm::json::Object> emit(ModuleOp module,
                                   const EmitOptions &options) {
  MLIRContext *context = module.getContext();
  Location loc = UnknownLoc::get(context);
  PendingFile program(options.path, context);
  PendingFile weights(getWeightsPath(options), context);
  if (failed(program.open()) || failed(weights.open()))
    return failure();
  WeightsWriter writer(weights.getStream());
  if (failed(writeProgram(module, program.getStream(), writer,
                          options.object.has_value())) ||
      failed(program.close()) || failed(weights.close()))
    return failure();

  llvm::Expected<llvm::json::Object> description =
      describeProgram(program.getPath(), weights.getPath());
  if (!description)
    return emitError(loc) << llvm::toString(description.takeError());
  if (failed(
          checkLimit(*description, "ram_bytes", options.maxRam, "RAM", loc)) ||
      failed(checkLimit(*description, "flash_bytes", options.maxFlash, "flash",
                        loc)) ||
      failed(
          options.object
              ? emitObject(module, options, *description, program, weights)
              : moveProgram(program, weights, options.path, writer.getHash())))
    return failure();
  return std::move(*description);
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
    if (failed(emit(getOperation(), {path})))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
