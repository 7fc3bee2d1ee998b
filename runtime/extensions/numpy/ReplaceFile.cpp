#include "runtime/extensions/numpy/ReplaceFile.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace precast::runtime::numpy {

namespace fs = std::filesystem;

static Status reportErrno() {
  return Status(StatusCode::SystemError, "{}", std::strerror(errno));
}

/// A rename would replace a device or a link itself, not write through it.
static Result<fs::path> findTarget(const std::string &path) {
  std::error_code error;
  fs::path target = fs::canonical(path, error);
  if (error)
    return fs::path(path);
  if (!fs::is_regular_file(target, error))
    return Status(StatusCode::InvalidArgument, "it is not a regular file");
  if (access(target.c_str(), W_OK) != 0)
    return reportErrno();
  return target;
}

/// mkstemp would give the file, and so the result, to its owner alone.
static Result<fs::path> createTemporary(const fs::path &folder) {
  for (unsigned attempt = 0;; ++attempt) {
    fs::path path = folder / (".precast-" + std::to_string(getpid()) + "-" +
                              std::to_string(attempt));
    int descriptor =
        open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) {
      close(descriptor);
      return path;
    }
    if (errno != EEXIST)
      return reportErrno();
  }
}

static Status replace(const std::string &path,
                      const std::function<Status(const char *)> &write) {
  Result<fs::path> target = findTarget(path);
  if (!target.ok())
    return target.status();
  Result<fs::path> temporary = createTemporary(target->parent_path());
  if (!temporary.ok())
    return temporary.status();
  Status status = write(temporary->c_str());
  std::error_code error;
  if (fs::file_status earlier = fs::status(*target, error); !error)
    fs::permissions(*temporary, earlier.permissions(), error);
  if (status.ok() && std::rename(temporary->c_str(), target->c_str()) != 0)
    status = reportErrno();
  if (!status.ok())
    unlink(temporary->c_str());
  return status;
}

Status writePieces(const char *path,
                   std::initializer_list<std::string_view> pieces) {
  std::FILE *file = std::fopen(path, "wb");
  bool isWritten = file != nullptr;
  for (std::string_view piece : pieces)
    if (isWritten && !piece.empty())
      isWritten = std::fwrite(piece.data(), piece.size(), 1, file) == 1;
  if (file && std::fclose(file) != 0)
    isWritten = false;
  if (!isWritten)
    return reportErrno();
  return {};
}

Status replaceFile(const std::string &path,
                   const std::function<Status(const char *)> &write) {
  Status status = replace(path, write);
  return status.ok() ? status
                     : status.withContext("cannot write {}", path.c_str());
}

} // namespace precast::runtime::numpy
