#ifndef PRECAST_COMPILER_SAMPLES_RAW_H
#define PRECAST_COMPILER_SAMPLES_RAW_H

#include "compiler/samples/Source.h"

namespace mlir::precast::samples {

/// A file of little-endian elements and nothing else. They have the input's
/// type, or are float32, which Qualcomm's tools expect for every input.
Result<Array> readRaw(const std::string &path, const PortInfo &port,
                      bool isChannelsLast);

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_RAW_H
