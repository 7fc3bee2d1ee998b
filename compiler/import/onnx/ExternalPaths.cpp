#include "compiler/import/onnx/ExternalPaths.h"

#include "compiler/support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::precast::onnx {

namespace path = llvm::sys::path;

/// Empty if there is no such file.
static std::string followLinks(const Twine &given) {
  SmallString<128> real;
  return llvm::sys::fs::real_path(given, real) ? "" : real.str().str();
}

/// Where links may lead: the model's folder, that of the file which the model
/// itself links to, and the blobs of a Hugging Face cache that holds it.
static SmallVector<std::string> getOwnFolders(StringRef modelPath) {
  std::string folder = followLinks(getFolderOf(modelPath));
  SmallVector<std::string> folders = {
      folder, path::parent_path(followLinks(modelPath)).str()};
  for (StringRef above = folder; !above.empty();
       above = path::parent_path(above)) {
    StringRef repository = path::parent_path(above);
    if (path::filename(above) == "snapshots" &&
        path::filename(repository).contains("--"))
      for (StringRef owner : {repository, path::parent_path(repository)})
        folders.push_back(owner.str() + "/blobs");
  }
  return folders;
}

static bool isWithin(StringRef file, StringRef folder) {
  return !folder.empty() && file.consume_front(folder.rtrim('/')) &&
         file.starts_with("/");
}

FailureOr<std::string> locateExternalData(StringRef modelPath,
                                          StringRef location,
                                          ErrorEmitter emitError) {
  auto refuse = [&] {
    return emitError() << "its external data \"" << location
                       << "\" is not inside the model's folder";
  };
  SmallString<128> relative(location);
  path::remove_dots(relative, /*remove_dot_dot=*/true);
  if (relative.empty() || location.contains('\0') ||
      path::has_root_path(relative) || *path::begin(relative) == "..")
    return refuse();

  SmallString<128> whole = path::parent_path(modelPath);
  path::append(whole, relative);
  std::string real = followLinks(whole);
  if (!real.empty() &&
      llvm::none_of(getOwnFolders(modelPath),
                    [&](StringRef folder) { return isWithin(real, folder); }))
    return refuse() << ": a link leads to " << real
                    << "; copy that file in, if it is the right one";
  return whole.str().str();
}

} // namespace mlir::precast::onnx
