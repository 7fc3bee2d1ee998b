#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_REPLACEFILE_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_REPLACEFILE_H

#include "runtime/core/Result.h"

#include <functional>
#include <string>

namespace precast::runtime::numpy {

/// Has `write` fill an empty file beside `path`, then renames that into place,
/// so `path` is always either as it was or complete.
Status replaceFile(const std::string &path,
                   const std::function<Status(const char *temporary)> &write);

/// Fills a file, one piece after another.
Status writePieces(const char *path,
                   std::initializer_list<std::string_view> pieces);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_REPLACEFILE_H
