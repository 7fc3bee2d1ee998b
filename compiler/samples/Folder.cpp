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

namespace {
struct Listing {
  /// Without the hidden ones, such as those that macOS leaves beside real ones.
  Status add(const std::string &folder);

  Paths samples, folders;
  /// Pictures that cannot be read.
  Paths foreign;
};
} // namespace

static bool isForeignPicture(StringRef path) {
  return llvm::is_contained(
      {".avif", ".bmp", ".gif", ".heic", ".ppm", ".tif", ".tiff", ".webp"},
      llvm::sys::path::extension(path).lower());
}

Status Listing::add(const std::string &folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (llvm::sys::path::filename(entry->path()).starts_with("."))
      continue;
    if (fs::is_directory(entry->path()))
      folders.push_back(entry->path());
    else if (getFileKind(entry->path()) != FileKind::Other)
      samples.push_back(entry->path());
    else if (isForeignPicture(entry->path()))
      foreign.push_back(entry->path());
  }
  return error ? invalid("cannot read the folder {}: {}", folder.c_str(),
                         error.message().c_str())
               : Status();
}

static void warnIfAny(const Paths &ignored, const Twine &what, Location loc) {
  if (!ignored.empty())
    emitWarning(loc) << "ignoring " << ignored.size() << ' ' << what
                     << ", such as " << *llvm::min_element(ignored);
}

/// Those of the folder itself, or else those of the folders in it.
static Result<Paths> findSamples(const std::string &folder, Location loc) {
  // So many files beside folders of more are labels or previews.
  constexpr size_t kMaxStrays = 3;
  Listing own, below;
  PRECAST_RETURN_IF_ERROR(own.add(folder));
  Status unread;
  size_t classes = 0;
  for (const std::string &each : own.folders) {
    size_t before = below.samples.size();
    if (Status status = below.add(each); !status.ok())
      unread = status;
    classes += below.samples.size() > before;
  }
  bool descends =
      own.samples.empty() || (classes > 1 && own.samples.size() <= kMaxStrays &&
                              own.samples.size() < below.samples.size());
  if (descends)
    PRECAST_RETURN_IF_ERROR(unread);
  Listing &chosen = descends ? below : own;
  warnIfAny(descends ? own.samples : below.samples,
            descends ? "file(s) beside the folders of samples"
                     : "file(s) in folders among the samples",
            loc);
  if (chosen.samples.empty())
    return invalid("the folder {} has no .npz, .npy, .raw, JPEG or PNG files",
                   folder.c_str());
  warnIfAny(chosen.foreign, "picture(s) that are neither JPEG nor PNG", loc);
  // A sequence is often numbered with no leading zeros.
  llvm::sort(chosen.samples, [](StringRef lhs, StringRef rhs) {
    return lhs.compare_numeric(rhs) < 0;
  });
  return std::move(chosen.samples);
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

/// Any other file of the samples' kind is one, whose fault is then reported.
static bool isNamedAsStray(StringRef path) {
  return llvm::is_contained(
      {"classes", "label", "labels", "mean", "std", "target", "targets"},
      llvm::sys::path::stem(path).lower());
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
      if (kind.first != usual.first ||
          ((kind != usual ||
            (kind.first == FileKind::Arrays && isNamedAsStray(path))) &&
           !holdsOneSample(path, method)))
        strays.push_back(path);
  }
  if (strays.size() == paths.size())
    return invalid("{} is not a sample for this model", paths.front().c_str());
  llvm::sort(strays);
  llvm::erase_if(paths, [&](const std::string &path) {
    return llvm::binary_search(strays, path);
  });
  return strays;
}

OpenedSource openFolder(const SampleOptions &options, const Method &method,
                        Location loc) {
  Result<Paths> paths = findSamples(options.path, loc);
  PRECAST_RETURN_IF_ERROR(paths.status());
  Result<Paths> strays = removeStrays(*paths, method);
  PRECAST_RETURN_IF_ERROR(strays.status());
  warnIfAny(*strays,
            "file(s) of another kind than the " + Twine(paths->size()) +
                " sample(s)",
            loc);
  return openFiles(std::move(*paths), options, method, loc);
}

} // namespace mlir::precast::samples
