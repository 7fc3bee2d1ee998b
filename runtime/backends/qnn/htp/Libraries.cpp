#include "runtime/backends/qnn/htp/Libraries.h"

#include <cstdlib>
#include <filesystem>

namespace precast::runtime::qnn {

namespace {

namespace fs = std::filesystem;

constexpr char kOnnxRuntime[] = "libonnxruntime.so";
constexpr char kPlugIn[] = "libonnxruntime_providers_qnn.so";
constexpr char kHtp[] = "libQnnHtp.so";

/// Empty if there is no such file. Links are followed, since a library finds
/// those that it needs beside itself.
fs::path resolve(const fs::path &path) {
  std::error_code error;
  return fs::canonical(path, error);
}

/// A wheel has it only under its full version, as in "libonnxruntime.so.1.2.3".
fs::path findOnnxRuntime(const fs::path &folder) {
  fs::path found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (entry->path().filename().string().rfind(kOnnxRuntime, 0) == 0 &&
        (found.empty() || entry->path() < found))
      found = entry->path();
  return resolve(found);
}

Status reportMissing(const char *library, std::string_view folder) {
  return Status(StatusCode::NotFound, "there is no {} in {}", library, folder);
}

} // namespace

Result<Libraries> findLibraries(std::string_view folder) {
  if (const char *variable = std::getenv("PRECAST_QNN_LIBS");
      folder.empty() && variable)
    folder = variable;
  if (folder.empty())
    return Libraries{kOnnxRuntime, kPlugIn, kHtp};

  fs::path home = folder;
  if (resolve(home / kPlugIn).empty())
    home /= "onnxruntime_qnn";
  Libraries found = {findOnnxRuntime(home), resolve(home / kPlugIn),
                     resolve(home / kHtp)};
  if (found.plugIn.empty())
    return reportMissing(kPlugIn, folder);
  if (found.htp.empty())
    return reportMissing(kHtp, home.native());
  if (found.onnxRuntime.empty())
    found.onnxRuntime = findOnnxRuntime(home / "../onnxruntime/capi");
  if (found.onnxRuntime.empty()) {
    Status error = reportMissing(kOnnxRuntime, home.native());
    error.append(", nor an onnxruntime wheel beside it");
    return error;
  }
  return found;
}

} // namespace precast::runtime::qnn
