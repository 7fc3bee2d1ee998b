#ifndef PRECAST_COMPILER_IMPORT_ONNX_PROTO_WRITER_H
#define PRECAST_COMPILER_IMPORT_ONNX_PROTO_WRITER_H

#include "compiler/import/onnx/proto/Messages.h"

#include <string>

namespace mlir::precast::onnx {

/// The bytes of a model in the default domain, which must come to under 2 GiB.
/// Shapes are fixed, tensors have raw data, and attributes are a float, a
/// string, an integer or a list of integers.
std::string writeModel(const GraphProto &graph, int64_t opset);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_PROTO_WRITER_H
