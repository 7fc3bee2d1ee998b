#include "runtime/extensions/numpy/Archive.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "runtime/platform/Mapping.h"

namespace precast::runtime::numpy {
namespace {

Status readContents(Span<const uint8_t> bytes, std::vector<Array> &arrays) {
  Result<bool> isZipped = isArchive(bytes);
  PRECAST_RETURN_IF_ERROR(isZipped.status());
  if (*isZipped)
    return readArchive(bytes, arrays);

  std::string_view text(reinterpret_cast<const char *>(bytes.data()),
                        bytes.size());
  auto readExactly = [&](void *target, size_t count) {
    text.remove_prefix(text.copy(static_cast<char *>(target), count));
    return Status();
  };
  Result<Array> array = readArray("", {bytes.size(), readExactly});
  if (array.ok())
    arrays.push_back(std::move(*array));
  return array.status();
}

} // namespace

Result<std::vector<Array>> readArrays(const std::string &path) {
  Result<Mapping> file = Mapping::mapFile(path.c_str());
  if (!file.ok())
    return file.status();
  std::vector<Array> arrays;
  if (Status status = readContents(file->getBytes(), arrays); !status.ok())
    return status.withContext("{}", path.c_str());
  return arrays;
}

} // namespace precast::runtime::numpy
