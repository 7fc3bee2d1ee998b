// An .npy file is the magic, two bytes of version, the length of a header, that
// header as the text of a Python dictionary, and then the data.

#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_NPYHEADER_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_NPYHEADER_H

#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"

#include <string>
#include <vector>

namespace precast::runtime::numpy {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kNpySuffix = ".npy";

struct NpyHeader {
  ElementType type = ElementType::F32;
  bool isBigEndian = false;
  bool isFortranOrder = false;
  std::vector<int64_t> shape;
};

Result<NpyHeader> parseNpyHeader(std::string_view dictionary);

/// All that comes before the data, from the magic on.
Result<std::string> formatNpyPreamble(const Tensor &tensor);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_NPYHEADER_H
