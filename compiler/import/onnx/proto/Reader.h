#ifndef PRECAST_COMPILER_IMPORT_ONNX_PROTO_READER_H
#define PRECAST_COMPILER_IMPORT_ONNX_PROTO_READER_H

#include "compiler/import/onnx/proto/Messages.h"

#include <string>

namespace mlir::precast::onnx {

/// Nothing unless `bytes` are a whole protobuf message. They must outlive the
/// result. If it is too large or too deep, `passedLimit` says how.
std::optional<ModelProto> readModel(std::string_view bytes,
                                    std::string &passedLimit);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_PROTO_READER_H
