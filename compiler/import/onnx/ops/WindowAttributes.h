// Reads how a node's window slides over its first input, which is
// [batch, channels, spatial...].

#ifndef PRECAST_COMPILER_IMPORT_ONNX_OPS_WINDOWATTRIBUTES_H
#define PRECAST_COMPILER_IMPORT_ONNX_OPS_WINDOWATTRIBUTES_H

#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/decompose/Windows.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

FailureOr<ArrayRef<int64_t>> getSpatialExtents(Node &node);
/// The spatial extents of the weights, which are the second input.
FailureOr<ArrayRef<int64_t>> getFilterSize(Node &node);

/// Expects `count` values from `least` to a limit that keeps the arithmetic of
/// automatic padding from overflowing.
LogicalResult verifyList(Node &node, StringRef name, ArrayRef<int64_t> values,
                         size_t count, int64_t least);

enum class AutoPad : uint8_t { None, SameUpper, SameLower, Valid };
FailureOr<AutoPad> readAutoPad(Node &node);

/// The window as its lists give it, before any automatic padding.
FailureOr<WindowOptions> readLists(Node &node, ArrayRef<int64_t> size,
                                   size_t axes);
/// With a stride, automatic padding depends on the extent. Where that varies,
/// the window has none and the caller adds `varying`; if that is null, it is an
/// error.
FailureOr<WindowOptions> readWindow(Node &node, ArrayRef<int64_t> size,
                                    Padding *varying = nullptr);
Value padIfVarying(Node &node, Value input, const Padding &varying,
                   float value = 0);
FailureOr<WindowOptions> readConvWindow(Node &node, Padding *varying = nullptr);

/// The convolution of the first three inputs. Null after an error.
Value readConv(Node &node);

/// `attributes`, and those that `readWindow` takes.
std::vector<AttributeSpec> withWindow(std::vector<AttributeSpec> attributes);
std::vector<AttributeSpec> getConvAttributes();

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_OPS_WINDOWATTRIBUTES_H
