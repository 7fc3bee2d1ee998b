#include "compiler/import/onnx/SparseTensors.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/onnx/Types.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::onnx {

/// The row-major offset in `shape` of each of `count` values.
static FailureOr<SmallVector<int64_t>> readOffsets(TypedAttr indices,
                                                   int64_t count,
                                                   ArrayRef<int64_t> shape,
                                                   Location loc) {
  auto type = cast<RankedTensorType>(indices.getType());
  graph::Shape extents(shape);
  if (type.getRank() == 1)
    extents = {ShapedType::getNumElements(shape)};
  auto rank = int64_t(extents.size());
  if (!type.getElementType().isSignlessInteger(64) ||
      !(type.getShape().equals({count}) ||
        type.getShape().equals({count, rank})))
    return emitError(loc) << "expected int64 indices for the " << count
                          << " value(s) of a sparse tensor, found "
                          << describeType(type);
  FailureOr<graph::ConstantData> data = graph::evaluate(indices, loc);
  if (failed(data))
    return failure();

  SmallVector<int64_t> offsets(count, 0);
  for (auto [entry, index] : llvm::enumerate(data->getValues<int64_t>())) {
    int64_t extent = extents[entry % rank];
    if (index < 0 || index >= extent)
      return emitError(loc) << "the index " << index
                            << " lies outside a sparse tensor of shape "
                            << graph::formatShape(shape);
    offsets[entry / rank] = offsets[entry / rank] * extent + index;
  }
  return offsets;
}

Value importSparseTensor(const SparseTensorProto &tensor, TensorLoader &tensors,
                         graph::Builder &builder) {
  Location loc = builder.getLoc();
  if (failed(verifyShape(tensor.dims, [&] { return emitError(loc); })))
    return nullptr;
  TypedAttr stored = tensors.load(tensor.values, loc);
  if (!stored)
    return nullptr;
  Value values = builder.constant(stored);
  if (failed(expectRank(values, 1, "a sparse tensor's values", loc)))
    return nullptr;
  int64_t count = graph::getShape(values).front();
  Value dense = buildFilled(builder, 0, ShapedType::getNumElements(tensor.dims),
                            graph::getElementType(values));
  // With no values, the indices may be left out.
  if (count == 0)
    return builder.reshape(dense, tensor.dims);

  TypedAttr indices = tensors.load(tensor.indices, loc);
  if (!indices)
    return nullptr;
  FailureOr<SmallVector<int64_t>> offsets =
      readOffsets(indices, count, tensor.dims, loc);
  if (failed(offsets))
    return nullptr;
  dense = buildScatterElements(builder, dense, builder.indices(*offsets, count),
                               values, 0, ScatterReduction::Replace);
  return builder.reshape(dense, tensor.dims);
}

} // namespace mlir::precast::onnx
