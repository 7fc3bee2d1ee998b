// PyTorch's strided tensors, in terms of dense ones.

#ifndef PRECAST_COMPILER_IMPORT_TORCH_STRIDES_H
#define PRECAST_COMPILER_IMPORT_TORCH_STRIDES_H

#include "dialects/graph/Builder.h"

namespace mlir::precast::torch {

/// Where in a storage the elements of a tensor lie.
struct Layout {
  /// The axes from the greatest stride to the least, if in that order the
  /// tensor is dense.
  std::optional<graph::Shape> findDenseOrder() const;
  /// Whether both visit the same elements in the same order.
  bool walksLike(const Layout &other) const;

  graph::Shape shape;
  graph::Shape strides;
  int64_t offset = 0;
};

/// The elements of the vector `storage` that a strided tensor sees.
Value buildStridedView(graph::Builder &builder, Value storage,
                       const Layout &view);

// In these two, `whole` has `layout`, and must be all of its storage.

Value readView(graph::Builder &builder, Value whole, const Layout &layout,
               const Layout &view);
/// `whole`, after `update` has been written through a view of it.
Value writeView(graph::Builder &builder, Value whole, const Layout &layout,
                const Layout &view, Value update);

/// A view's place in its storage, where extents vary.
struct VaryingView {
  graph::Extents shape, strides;
  graph::Extent offset;
};

// The same two, element by element. `layout` is that at the greatest extents.

Value readView(graph::Builder &builder, Value whole, const Layout &layout,
               const VaryingView &view);
Value writeView(graph::Builder &builder, Value whole, const Layout &layout,
                const VaryingView &view, Value update);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_STRIDES_H
