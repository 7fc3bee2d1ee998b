// Tells the samples in a folder from whatever else lies there.

#include "compiler/samples/Files.h"
#include "compiler/samples/Inputs.h"
#include "mlir/IR/Diagnostics.h"
#include "runtime/extensions/Spelling.h"
#include "runtime/extensions/numpy/StoredArray.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::precast::samples {

namespace fs = llvm::sys::fs;
using Paths = std::vector<std::string>;

/// Without the hidden ones, such as those that macOS leaves beside real ones.
static Status list(const std::string &folder, Paths &samples, Paths &folders) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (llvm::sys::path::filename(entry->path()).starts_with("."))
      continue;
    if (fs::is_directory(entry->path()))
      folders.push_back(entry->path());
    else if (getFileKind(entry->path()) != FileKind::Other)
      samples.push_back(entry->path());
  }
  return error ? invalid("cannot read the folder {}: {}", folder.c_str(),
                         error.message().c_str())
               : Status();
}

static bool holdsOneSample(const std::string &path, const Method &method) {
  using runtime::numpy::StoredArray;
  Result<std::vector<StoredArray>> arrays = StoredArray::open(path);
  return arrays.ok() && llvm::all_of(*arrays, [&](const StoredArray &array) {
           Result<size_t> input = findInput(method, array.getName());
           return input.ok() && isOneSample(toArrayRef(array.getShape()),
                                            method.getInput(*input));
         });
}

/// The commonest kind of file is that of the samples. A file of another, such
/// as labels or a preview, is removed from `paths` and returned, unless it is
/// an array among arrays and suits the model too.
static Result<Paths> removeStrays(Paths &paths, const Method &method) {
  auto classify = [](const std::string &path) {
    return std::pair(getFileKind(path), runtime::hasExtension(path, ".npy"));
  };
  std::map<std::pair<FileKind, bool>, Paths> kinds;
  for (const std::string &path : paths)
    kinds[classify(path)].push_back(path);
  const auto &[usual, samples] =
      *llvm::max_element(kinds, [](const auto &lhs, const auto &rhs) {
        return lhs.second.size() < rhs.second.size();
      });

  Paths strays;
  for (const auto &[kind, others] : kinds) {
    if (kind.first != usual.first && others.size() == samples.size())
      return invalid("{} and {} are samples of different kinds, and neither "
                     "kind is the commoner; keep one in a folder",
                     samples.front().c_str(), others.front().c_str());
    for (const std::string &path : others)
      if (kind != usual &&
          (kind.first != usual.first || !holdsOneSample(path, method)))
        strays.push_back(path);
  }
  llvm::sort(strays);
  llvm::erase_if(paths, [&](const std::string &path) {
    return llvm::binary_search(strays, path);
  });
  return strays;
}

OpenedSource openFolder(const SampleOptions &options, const Method &method,
                        Location loc) {
  Paths paths, classes, deeper;
  PRECAST_RETURN_IF_ERROR(list(options.path, paths, classes));
  if (paths.empty())
    for (const std::string &folder : classes)
      PRECAST_RETURN_IF_ERROR(list(folder, paths, deeper));
  if (paths.empty())
    return invalid("the folder {} has no .npz, .npy, .raw, JPEG or PNG files",
                   options.path.c_str());
  llvm::sort(paths);
  Result<Paths> strays = removeStrays(paths, method);
  PRECAST_RETURN_IF_ERROR(strays.status());
  if (!strays->empty())
    emitWarning(loc) << "ignoring " << strays->size()
                     << " file(s) of another kind than the " << paths.size()
                     << " sample(s), such as " << strays->front();
  return openFiles(std::move(paths), options, method);
}

} // namespace mlir::precast::samples
