#ifndef PRECAST_COMPILER_IMPORT_ONNX_TYPES_H
#define PRECAST_COMPILER_IMPORT_ONNX_TYPES_H

#include "compiler/import/MappedFile.h"

namespace mlir::precast::onnx {

/// The element type for a `TensorProto.DataType`, or null after an error.
Type importElementType(int64_t dataType, MLIRContext *context,
                       ErrorEmitter emitError);

/// The other way round. Zero if there is none.
int32_t getDataType(Type elementType);

/// Checks that a tensor can have this shape, whose size then cannot overflow.
LogicalResult verifyShape(ArrayRef<int64_t> shape, ErrorEmitter emitError);

/// Null after an error.
RankedTensorType importTensorType(int64_t dataType, ArrayRef<int64_t> shape,
                                  MLIRContext *context, ErrorEmitter emitError);

/// As in "float32".
std::string describeElementType(Type type);
/// As in "float32 [1, 1000]".
std::string describeType(RankedTensorType type);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_TYPES_H
