#ifndef PRECAST_COMPILER_SAMPLES_FILES_H
#define PRECAST_COMPILER_SAMPLES_FILES_H

#include "compiler/samples/Source.h"

namespace mlir::precast::samples {

enum class FileKind : uint8_t { Arrays, Picture, Raw, Other };

/// By its extension.
FileKind getFileKind(StringRef path);

/// The value of one input from an .npy, a picture, or else raw bytes.
Result<Array> readInput(const std::string &path, const PortInfo &port,
                        const SampleOptions &options);

/// The error for image options without a picture, or else success.
Status checkImageOptionsApply(const SampleOptions &options, bool hasPictures);

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_FILES_H
