#ifndef PRECAST_COMPILER_SAMPLES_PICTURES_H
#define PRECAST_COMPILER_SAMPLES_PICTURES_H

#include "compiler/samples/Source.h"

namespace mlir::precast::samples {

/// At least 1.
size_t getPicturesInBatch(const PortInfo &port);

/// One value of an input, with its size, its layout and its range of numbers.
Result<Array> readPictures(ArrayRef<std::string> paths, const PortInfo &port,
                           const ImageOptions &options);

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_PICTURES_H
