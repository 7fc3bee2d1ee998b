#include "compiler/samples/Files.h"

#include "compiler/samples/Inputs.h"
#include "compiler/samples/Labels.h"
#include "compiler/samples/Pictures.h"
#include "compiler/samples/Raw.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

namespace mlir::precast::samples {

FileKind getFileKind(StringRef path) {
  return llvm::StringSwitch<FileKind>(llvm::sys::path::extension(path).lower())
      .Cases({".npy", ".npz"}, FileKind::Arrays)
      .Cases({".jpg", ".jpeg", ".png"}, FileKind::Picture)
      .Case(".raw", FileKind::Raw)
      .Default(FileKind::Other);
}

Result<Array> readInput(const std::string &path, const PortInfo &port,
                        const SampleOptions &options) {
  if (getFileKind(path) == FileKind::Picture)
    return readPictures(path, port, options.image);
  if (getFileKind(path) != FileKind::Arrays)
    return readRaw(path, port, options.isRawChannelsLast);
  Result<std::vector<Array>> arrays = runtime::numpy::readArrays(path);
  if (!arrays.ok())
    return arrays.status();
  if (arrays->size() != 1)
    return invalid("{}: expected one array, found {}", path.c_str(),
                   arrays->size());
  arrays->front().name = port.name;
  return std::move(arrays->front());
}

Status checkImageOptionsApply(const SampleOptions &options, bool hasPictures) {
  if (hasPictures || !options.image.isCustomized)
    return {};
  return invalid(
      "the --image flags are for JPEG and PNG files, but {} has none",
      options.path.c_str());
}

static Result<std::vector<Array>> readSample(const std::string &path,
                                             const Method &method) {
  Result<std::vector<StoredArray>> stored =
      openWithoutLabels(path, method, std::nullopt);
  PRECAST_RETURN_IF_ERROR(stored.status());
  std::vector<Array> arrays;
  for (const StoredArray &each : *stored) {
    Result<Array> array = each.readAll();
    if (!array.ok())
      return array.status().withContext("{}", path.c_str());
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

namespace {
class Files : public Source {
public:
  Files(std::vector<std::string> paths, SampleOptions options, size_t batch)
      : paths(std::move(paths)), options(std::move(options)), batch(batch) {}

  size_t size() const override { return llvm::divideCeil(paths.size(), batch); }

  std::string describe(size_t index) const override {
    return paths[index * batch];
  }

  /// With their folders, which change when a sample is added.
  std::vector<std::string> getFiles() const override {
    std::vector<std::string> files = paths;
    for (const std::string &path : paths)
      if (path != options.path)
        files.emplace_back(llvm::sys::path::parent_path(path));
    return files;
  }

  bool startsSequence(size_t index) const override {
    return llvm::sys::path::parent_path(paths[index * batch]) !=
           llvm::sys::path::parent_path(paths[(index - 1) * batch]);
  }

  Result<std::vector<Array>> read(size_t index,
                                  const Method &method) const override {
    const std::string &path = paths[index * batch];
    if (getFileKind(path) == FileKind::Arrays)
      return readSample(path, method);
    Result<size_t> input = findInput(method, "");
    if (!input.ok())
      return input.status().withContext("{}", path.c_str());
    PortInfo port = method.getInput(*input);
    Result<Array> array =
        batch == 1 ? readInput(path, port, options)
                   : readPictures(getBatch(index), port, options.image);
    if (!array.ok())
      return array.status();
    std::vector<Array> arrays;
    arrays.push_back(std::move(*array));
    return arrays;
  }

private:
  /// The first pictures fill up the last batch.
  std::vector<std::string> getBatch(size_t index) const {
    std::vector<std::string> pictures(batch);
    for (auto [offset, picture] : llvm::enumerate(pictures))
      picture = paths[(index * batch + offset) % paths.size()];
    return pictures;
  }

  std::vector<std::string> paths;
  SampleOptions options;
  size_t batch;
};
} // namespace

OpenedSource openFiles(std::vector<std::string> paths,
                       const SampleOptions &options, const Method &method,
                       Location loc) {
  FileKind kind = getFileKind(paths.front());
  PRECAST_RETURN_IF_ERROR(
      checkImageOptionsApply(options, kind == FileKind::Picture));
  // One warning does for all the files.
  if (kind == FileKind::Arrays)
    PRECAST_RETURN_IF_ERROR(
        openWithoutLabels(paths.front(), method, loc).status());
  size_t batch = 1;
  if (Result<size_t> input = findInput(method, "");
      input.ok() && kind == FileKind::Picture)
    batch = getPicturesInBatch(method.getInput(*input));
  return {std::make_unique<Files>(std::move(paths), options, batch)};
}

} // namespace mlir::precast::samples
