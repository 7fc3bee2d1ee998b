#include "compiler/import/decompose/WindowTaps.h"

#include "compiler/import/decompose/Axes.h"
#include "dialects/graph/Window.h"

namespace mlir::precast {

using graph::Shape;

void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(ArrayRef<int64_t>)> visit) {
  Shape position(shape.size(), 0);
  for (int64_t left = ShapedType::getNumElements(shape); left > 0; --left) {
    visit(position);
    for (size_t axis : llvm::reverse(llvm::seq(shape.size()))) {
      position[axis] = (position[axis] + 1) % shape[axis];
      if (position[axis] != 0)
        break;
    }
  }
}

Shape join(ArrayRef<int64_t> first, ArrayRef<int64_t> second) {
  Shape both(first);
  llvm::append_range(both, second);
  return both;
}

FailureOr<Shape> countWindows(ArrayRef<int64_t> extents,
                              const WindowOptions &window, Location loc) {
  FailureOr<Extents> shape =
      graph::Window{window.size,       window.strides,   window.dilations,
                    window.padsBefore, window.padsAfter, window.ceilMode}
          .inferShape(join(join(1, extents), 1), loc);
  if (failed(shape))
    return failure();
  return graph::getBounds(shape->drop_front().drop_back());
}

FailureOr<SmallVector<int64_t>> locateTaps(ArrayRef<int64_t> extents,
                                           ArrayRef<int64_t> strides,
                                           ArrayRef<int64_t> counts,
                                           const WindowOptions &window,
                                           Location loc) {
  if (failed(verifyTableShape(join(counts, window.size), loc)))
    return failure();
  SmallVector<int64_t> offsets;
  forEachPosition(counts, [&](ArrayRef<int64_t> position) {
    forEachPosition(window.size, [&](ArrayRef<int64_t> tap) {
      int64_t offset = 0;
      for (auto [axis, extent] : llvm::enumerate(extents)) {
        int64_t at = position[axis] * window.strides[axis] +
                     tap[axis] * window.dilations[axis] -
                     window.padsBefore[axis];
        if (at < 0 || at >= extent)
          return offsets.push_back(-1);
        offset += at * strides[axis];
      }
      offsets.push_back(offset);
    });
  });
  return offsets;
}

} // namespace mlir::precast
