#include "compiler/import/decompose/Windows.h"

#include "compiler/import/decompose/GatheredWindows.h"
#include "compiler/import/decompose/Reductions.h"

namespace mlir::precast {

using graph::getShape;
using graph::Shape;

/// Calls `build` on a channels-last input. Backends slide only over images, so
/// a line becomes an image of one row, and `window` changes to match.
static Value buildSpatial(graph::Builder &builder, Value input,
                          WindowOptions &window,
                          function_ref<Value(Value)> build) {
  input = builder.toChannelsLast(input);
  if (window.size.size() != 1)
    return builder.toChannelsFirst(build(input));

  for (Shape *list : {&window.size, &window.strides, &window.dilations})
    list->insert(list->begin(), 1);
  for (Shape *list : {&window.padsBefore, &window.padsAfter})
    list->insert(list->begin(), 0);
  Value image = build(addAxis(builder, input, 1));
  return builder.toChannelsFirst(dropAxes({builder, image}, 1));
}

/// The tables that serve f64 are for one size. Otherwise the op refuses it.
static bool isF64(Value value) {
  return value && graph::getElementType(value).isF64() && !graph::varies(value);
}

Value toOutputsLast(graph::Builder &builder, Value filter) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(2, getShape(filter).size()));
  order.append({1, 0});
  return builder.transpose(filter, order);
}

Value buildConv(graph::Builder &builder, Value input, Value filter, Value bias,
                WindowOptions window, int64_t groups) {
  if (isF64(input))
    return buildGatheredConv({builder, input}, filter, bias, window, groups);
  filter = toOutputsLast(builder, filter);
  return buildSpatial(builder, input, window, [&](Value image) {
    filter = builder.expandToRank(filter, window.size.size() + 2);
    return builder.create<graph::ConvOp>(image, filter, bias, window.strides,
                                         window.dilations, window.padsBefore,
                                         window.padsAfter, groups);
  });
}

Value buildMaxPool(graph::Builder &builder, Value input, WindowOptions window) {
  if (isF64(input))
    return buildGatheredMaxPool({builder, input}, window);
  return buildSpatial(builder, input, window, [&](Value image) {
    return builder.create<graph::MaxPoolOp>(image, window.size, window.strides,
                                            window.dilations, window.padsBefore,
                                            window.padsAfter, window.ceilMode);
  });
}

Value buildAveragePool(graph::Builder &builder, Value input,
                       WindowOptions window, bool countPads) {
  if (isF64(input))
    return buildGatheredAveragePool({builder, input}, window, countPads);
  return buildSpatial(builder, input, window, [&](Value image) {
    return builder.create<graph::AvgPoolOp>(
        image, window.size, window.strides, window.dilations, window.padsBefore,
        window.padsAfter, window.ceilMode, countPads);
  });
}

} // namespace mlir::precast
