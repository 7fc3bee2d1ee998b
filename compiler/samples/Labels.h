// Arrays that are saved with a sample but are for no input, such as labels.

#ifndef PRECAST_COMPILER_SAMPLES_LABELS_H
#define PRECAST_COMPILER_SAMPLES_LABELS_H

#include "compiler/samples/Source.h"
#include "runtime/extensions/numpy/StoredArray.h"

namespace mlir::precast::samples {

using runtime::numpy::StoredArray;

/// The arrays of a file, without its labels. If an input has no array they all
/// stay, for the error to suggest a name. It warns at `loc` if there is one.
Result<std::vector<StoredArray>> openWithoutLabels(const std::string &path,
                                                   const Method &method,
                                                   std::optional<Location> loc);

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_LABELS_H
