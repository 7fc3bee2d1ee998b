#include "runtime/core/Sizes.h"
#include "runtime/extensions/numpy/NpyHeader.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "runtime/extensions/numpy/ReplaceFile.h"

#include <cerrno>
#include <cstdio>
#include <zip.h>

namespace precast::runtime::numpy {
namespace {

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
    return Status(StatusCode::SystemError, "{}", std::strerror(errno));
  return {};
}

Status reportZipError(zip_t *archive) {
  return Status(StatusCode::SystemError, "{}", zip_strerror(archive));
}

/// libzip reads `preamble` and the data only when the archive is closed.
Status addEntry(zip_t *archive, const Array &array, std::string &preamble) {
  // 1980-01-01, the earliest date of a zip file, so that runs agree.
  constexpr uint16_t kFixedDate = 1 << 5 | 1;

  Result<std::string> formatted = formatNpyPreamble(array.tensor);
  if (!formatted.ok())
    return formatted.status();
  preamble = std::move(*formatted);
  const zip_buffer_fragment_t fragments[] = {
      {reinterpret_cast<uint8_t *>(preamble.data()), preamble.size()},
      {static_cast<uint8_t *>(array.tensor.data), getByteSize(array.tensor)}};
  zip_source_t *source = zip_source_buffer_fragment(archive, fragments, 2, 0);
  if (!source)
    return reportZipError(archive);
  std::string name = array.name + std::string(kNpySuffix);
  int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0)
    zip_source_free(source);
  if (index < 0 ||
      zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) != 0 ||
      zip_file_set_dostime(archive, index, 0, kFixedDate, 0) != 0)
    return reportZipError(archive);
  return {};
}

Status writeArchive(const char *path, Span<const Array> arrays) {
  // libzip deletes an archive with no entries. One is its end record alone.
  constexpr char kEmptyArchive[22] = {'P', 'K', 5, 6};
  if (arrays.empty())
    return writePieces(path, {{kEmptyArchive, sizeof(kEmptyArchive)}});

  std::vector<std::string> preambles(arrays.size());
  zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  if (!archive)
    return Status(StatusCode::SystemError, "the archive cannot be created");
  Status status;
  for (size_t index = 0; status.ok() && index < arrays.size(); ++index) {
    status = addEntry(archive, arrays[index], preambles[index]);
    if (!status.ok())
      status = status.withContext("array \"{}\"", arrays[index].name.c_str());
  }
  if (status.ok() && zip_close(archive) != 0)
    status = reportZipError(archive);
  if (!status.ok())
    zip_discard(archive);
  return status;
}

} // namespace

Status writeNpz(const std::string &path, Span<const Array> arrays) {
  return replaceFile(path, [&](const char *temporary) {
    return writeArchive(temporary, arrays);
  });
}

Status writeNpy(const std::string &path, const Tensor &tensor) {
  return replaceFile(path, [&](const char *temporary) {
    Result<std::string> preamble = formatNpyPreamble(tensor);
    if (!preamble.ok())
      return preamble.status();
    std::string_view data(static_cast<const char *>(tensor.data),
                          getByteSize(tensor));
    return writePieces(temporary, {*preamble, data});
  });
}

} // namespace precast::runtime::numpy
