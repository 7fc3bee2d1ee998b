#include "runtime/core/Sizes.h"
#include "runtime/extensions/numpy/Archive.h"
#include "runtime/extensions/numpy/NpyHeader.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "runtime/extensions/numpy/ReplaceFile.h"

namespace precast::runtime::numpy {

Status writeNpz(const std::string &path, Span<const Array> arrays) {
  // libzip deletes an archive with no entries. One is its end record alone.
  static constexpr char kEmptyArchive[22] = {'P', 'K', 5, 6};
  return replaceFile(path, [&](const char *temporary) {
    if (arrays.empty())
      return writePieces(temporary, {{kEmptyArchive, sizeof(kEmptyArchive)}});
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
