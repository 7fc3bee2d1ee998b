// Sparse constants, which a program holds dense.

#ifndef PRECAST_COMPILER_IMPORT_ONNX_SPARSETENSORS_H
#define PRECAST_COMPILER_IMPORT_ONNX_SPARSETENSORS_H

#include "compiler/import/onnx/TensorLoader.h"
#include "dialects/graph/Builder.h"

namespace mlir::precast::onnx {

/// Null after an error.
Value importSparseTensor(const SparseTensorProto &tensor, TensorLoader &tensors,
                         graph::Builder &builder);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_SPARSETENSORS_H
