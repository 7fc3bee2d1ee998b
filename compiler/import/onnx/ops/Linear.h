// What the fused forms of Gemm share with it.

#ifndef PRECAST_COMPILER_IMPORT_ONNX_OPS_LINEAR_H
#define PRECAST_COMPILER_IMPORT_ONNX_OPS_LINEAR_H

#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

/// alpha * A * B + beta * C, from the first three inputs. Null after an error.
Value readGemm(Node &node);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_OPS_LINEAR_H
