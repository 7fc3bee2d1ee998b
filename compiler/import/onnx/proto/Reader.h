#ifndef PRECAST_COMPILER_IMPORT_ONNX_PROTO_READER_H
#define PRECAST_COMPILER_IMPORT_ONNX_PROTO_READER_H

#include "compiler/import/onnx/proto/Messages.h"

namespace mlir::precast::onnx {

/// Nothing unless `bytes` are a whole protobuf message. They must outlive the
/// result.
std::optional<ModelProto> readModel(std::string_view bytes);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_PROTO_READER_H
