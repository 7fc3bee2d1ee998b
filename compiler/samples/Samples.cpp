#include "compiler/samples/Samples.h"

#include "compiler/samples/Files.h"
#include "compiler/samples/Inputs.h"
#include "mlir/IR/Diagnostics.h"
#include "runtime/extensions/Ports.h"
#include "runtime/extensions/numpy/NpyHeader.h"
#include "runtime/platform/Mapping.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::precast {

using namespace samples;

static OpenedSource openSource(const SampleOptions &options,
                               const Method &method, Location loc) {
  const std::string &path = options.path;
  if (llvm::sys::fs::is_directory(path))
    return openFolder(options, method, loc);
  Result<runtime::Mapping> file = runtime::Mapping::mapFile(path.c_str());
  if (!file.ok())
    return file.status();
  FileKind kind = getFileKind(path);
  if (kind == FileKind::Picture || kind == FileKind::Raw)
    return openFiles({path}, options, method, loc);
  StringRef text(reinterpret_cast<const char *>(file->getBytes().data()),
                 file->getBytes().size());
  if (kind != FileKind::Arrays && !text.starts_with("PK\x03\x04") &&
      !text.starts_with(runtime::numpy::kNpyMagic))
    return openInputList(options, text, method);
  PRECAST_RETURN_IF_ERROR(
      checkImageOptionsApply(options, /*hasPictures=*/false));
  return openStack(path, method, loc);
}

FailureOr<Samples> Samples::open(const SampleOptions &options,
                                 const Method &method, Location loc) {
  OpenedSource source = openSource(options, method, loc);
  if (!source.ok())
    return mlir::emitError(loc) << Twine(source.status().message());
  if ((*source)->size() == 0)
    return mlir::emitError(loc) << options.path << " holds no samples";
  if (options.onFile)
    llvm::for_each((*source)->getFiles(), options.onFile);
  return Samples(std::move(*source), loc);
}

size_t Samples::size() const { return source->size(); }

bool Samples::startsSequence(size_t index) const {
  return index == 0 || source->startsSequence(index);
}

InFlightDiagnostic Samples::emitError(size_t index) const {
  return mlir::emitError(loc) << source->describe(index) << ": ";
}

static Result<Sample> assemble(std::vector<Array> arrays,
                               const Method &method) {
  Result<std::vector<Array>> matched =
      runtime::numpy::matchInputs(std::move(arrays), method);
  PRECAST_RETURN_IF_ERROR(matched.status());
  Sample sample{{}, std::move(*matched)};
  for (auto [input, array] : llvm::enumerate(sample.arrays)) {
    PortInfo port = method.getInput(input);
    if (array.tensor.data)
      PRECAST_RETURN_IF_ERROR(conform(array.tensor, port));
    Result<runtime::Value> value = runtime::toInputValue(port, array.tensor);
    if (!value.ok())
      return value.status();
    sample.inputs.push_back(*value);
  }
  return sample;
}

FailureOr<Sample> Samples::read(size_t index, const Method &method) const {
  Result<std::vector<Array>> arrays = source->read(index, method);
  if (!arrays.ok())
    return mlir::emitError(loc) << Twine(arrays.status().message());
  Result<Sample> sample = assemble(std::move(*arrays), method);
  if (!sample.ok())
    return emitError(index) << Twine(sample.status().message());
  return std::move(*sample);
}

} // namespace mlir::precast
