// Ops that read or write where indices say.

#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/ops/Formulas.h"

#include <cmath>

namespace mlir::precast::onnx {

using graph::getShape;
using Kind = AttributeKind;

template <typename Op>
static LogicalResult convertGather(Node &node) {
  Value input = node.getInput(0), indices = node.getInput(1);
  FailureOr<int64_t> axis = getAxis(node);
  if (failed(axis) || failed(verifyConstantIndices(
                          indices, getShape(input)[*axis], node.getLoc())))
    return failure();
  return node.addResult(node.getBuilder().create<Op>(input, indices, *axis));
}

static LogicalResult convertGatherNd(Node &node) {
  return node.addResult(buildGatherNd(node.getBuilder(), node.getInput(0),
                                      node.getInput(1),
                                      node.getInt("batch_dims")));
}

static FailureOr<ScatterReduction> readReduction(Node &node) {
  return node.getChoice<ScatterReduction>("reduction",
                                          {{"none", ScatterReduction::Replace},
                                           {"add", ScatterReduction::Add},
                                           {"mul", ScatterReduction::Mul},
                                           {"max", ScatterReduction::Max},
                                           {"min", ScatterReduction::Min},
                                           {"mean", ScatterReduction::Mean}});
}

static LogicalResult convertScatterElements(Node &node) {
  FailureOr<int64_t> axis = getAxis(node);
  if (failed(axis))
    return failure();
  FailureOr<ScatterReduction> reduction = readReduction(node);
  if (failed(reduction))
    return failure();
  return node.addResult(buildScatterElements(
      node.getBuilder(), node.getInput(0), node.getInput(1), node.getInput(2),
      *axis, *reduction));
}

static LogicalResult convertScatterNd(Node &node) {
  FailureOr<ScatterReduction> reduction = readReduction(node);
  if (failed(reduction))
    return failure();
  return node.addResult(buildScatterNd(node.getBuilder(), node.getInput(0),
                                       node.getInput(1), node.getInput(2),
                                       *reduction));
}

static LogicalResult convertTensorScatter(Node &node) {
  FailureOr<int64_t> axis = getAxis(node, -2, "axis");
  if (failed(axis))
    return failure();
  if (*axis == 0)
    return node.emitError() << "\"axis\" cannot be the batch axis";
  FailureOr<bool> isCircular =
      node.getChoice<bool>("mode", {{"linear", false}, {"circular", true}});
  if (failed(isCircular))
    return failure();
  graph::Builder &builder = node.getBuilder();
  Value cache = node.getInput(0), starts = node.getInput(2);
  if (!starts)
    starts = builder.broadcast(buildIndex(builder, 0), getExtents(cache)[0]);
  return node.addResult(buildCacheUpdate(builder, cache, node.getInput(1),
                                         starts, *axis, *isCircular));
}

template <bool CountsFromEnd>
static LogicalResult convertOneHot(Node &node) {
  graph::Builder &builder = node.getBuilder();
  FailureOr<SmallVector<double>> given = node.getConstantReals(1, "depth");
  if (failed(given))
    return failure();
  if (given->size() != 1 || std::isnan(given->front()) || given->front() < 0 ||
      given->front() > graph::kMaxElements)
    return node.emitError() << "expected one extent as \"depth\"";
  auto depth = int64_t(given->front());
  Value values = node.getInput(2);
  FailureOr<int64_t> axis = normalizeAxis(
      node.getInt("axis", -1), int64_t(getShape(node.getInput(0)).size()) + 1,
      node.getLoc());
  if (failed(axis) || failed(expectShape(values, 2, "values", node.getLoc())))
    return failure();

  Value indices = builder.convert<graph::CastOp>(
      node.getInput(0), builder.getOpBuilder().getI64Type());
  if (CountsFromEnd)
    indices = builder.select(
        builder.compare(graph::Comparison::Less, indices,
                        buildIndex(builder, 0)),
        builder.binary<graph::AddOp>(indices, buildIndex(builder, depth)),
        indices);
  return node.addResult(builder.select(
      buildOneHot(builder, indices, depth, *axis),
      takeAlong(builder, values, 0, 1), takeAlong(builder, values, 0, 0)));
}

static LogicalResult convertReverseSequence(Node &node) {
  int64_t batchAxis = node.getInt("batch_axis", 1);
  int64_t timeAxis = node.getInt("time_axis", 0);
  if (getShape(node.getInput(0)).size() < 2 ||
      std::min(batchAxis, timeAxis) != 0 || std::max(batchAxis, timeAxis) != 1)
    return node.emitError() << "\"batch_axis\" and \"time_axis\" must be the "
                               "input's first two axes";
  return node.addResult(
      buildReverseSequences(node.getBuilder(), node.getInput(0),
                            node.getInput(1), batchAxis, timeAxis));
}

static LogicalResult convertTrilu(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value diagonal = node.getInput(1) ? builder.reshape(node.getInput(1), {})
                                    : buildIndex(builder, 0);
  return node.addResult(buildTriangle(builder, node.getInput(0), diagonal,
                                      node.getInt("upper", 1)));
}

ArrayRef<Converter> getIndexingConverters() {
  static const AttributeSpec axis{"axis", Kind::Int};
  static const AttributeSpec reduction{"reduction", Kind::String};
  static const Converter rows[] = {
      {"Gather", 7, {2, 2}, convertGather<graph::GatherOp>, {axis}},
      {"GatherElements",
       11,
       {2, 2},
       convertGather<graph::GatherElementsOp>,
       {axis}},
      {"GatherND", 11, {2, 2}, convertGatherNd},
      {"GatherND", 12, {2, 2}, convertGatherNd, {{"batch_dims", Kind::Int}}},
      {"OneHot", 9, {3, 3}, convertOneHot<false>, {axis}},
      {"OneHot", 11, {3, 3}, convertOneHot<true>, {axis}},
      {"ReverseSequence",
       10,
       {2, 2},
       convertReverseSequence,
       {{"batch_axis", Kind::Int}, {"time_axis", Kind::Int}}},
      {"Scatter", 9, {3, 3}, convertScatterElements, {axis}},
      {"ScatterElements", 11, {3, 3}, convertScatterElements, {axis}},
      {"ScatterElements",
       16,
       {3, 3},
       convertScatterElements,
       {axis, reduction},
       ShortFloats::Widen},
      {"ScatterND", 11, {3, 3}, convertScatterNd},
      {"ScatterND",
       16,
       {3, 3},
       convertScatterNd,
       {reduction},
       ShortFloats::Widen},
      {"TensorScatter",
       24,
       {2, 3},
       convertTensorScatter,
       {axis, {"mode", Kind::String}}},
      {"Trilu", 14, {1, 2}, convertTrilu, {{"upper", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
