// Ops whose results are known when compiling, or follow from extents.

#include "dialects/graph/Constants.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

#include <cmath>

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static LogicalResult convertConstant(Node &node) {
  if (node.getAttributes().size() != 1)
    return node.emitError() << "expected one value attribute, found "
                            << node.getAttributes().size();
  graph::Builder &builder = node.getBuilder();
  const AttributeProto &value = node.getAttributes().front();
  switch (value.kind) {
  case Kind::Float:
    return node.addResult(builder.constant(value.floatValue, /*shape=*/{}));
  case Kind::Floats:
    return node.addResult(builder.constant(
        value.floats, {static_cast<int64_t>(value.floats.size())}));
  case Kind::Int:
    return node.addResult(builder.indices(value.intValue, /*shape=*/{}));
  case Kind::Ints:
    return node.addResult(
        builder.indices(value.ints, {static_cast<int64_t>(value.ints.size())}));
  case Kind::SparseTensor:
    return node.addResult(node.loadSparseTensor("sparse_value"));
  default:
    TypedAttr tensor = node.loadTensor("value");
    return tensor ? node.addResult(builder.constant(tensor)) : failure();
  }
}

static LogicalResult convertConstantOfShape(Node &node) {
  graph::Builder &builder = node.getBuilder();
  FailureOr<Extents> shape = node.getSizes(0, "shape");
  if (failed(shape) || failed(verifyShape(graph::getBounds(*shape),
                                          [&] { return node.emitError(); })))
    return failure();

  TypedAttr value =
      node.has("value")
          ? node.loadTensor("value")
          : graph::getConstantAttr(builder.constant(0.0f, /*shape=*/{}));
  if (!value)
    return failure();
  auto type = cast<RankedTensorType>(value.getType());
  auto element = dyn_cast<DenseElementsAttr>(value);
  if (!element || type.getNumElements() != 1)
    return node.emitError()
           << "expected one element as \"value\", found " << describeType(type);
  if (shape->varies())
    return node.addResult(builder.broadcast(
        builder.reshape(builder.constant(value), {}), *shape));
  RankedTensorType resultType = type.clone(graph::getBounds(*shape));
  if (resultType.getNumElements() == 0)
    return node.addResult(builder.constant(graph::copyToAttr(resultType, {})));
  return node.addResult(builder.constant(
      DenseElementsAttr::get(resultType, element.getSplatValue<Attribute>())));
}

static LogicalResult convertShape(Node &node) {
  Extents shape = graph::getExtents(node.getInput(0));
  int64_t rank = shape.size();
  auto clampAxis = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  int64_t start = clampAxis(node.getInt("start", 0));
  int64_t end = clampAxis(node.getInt("end", rank));
  int64_t count = std::max<int64_t>(end - start, 0);
  return node.addResult(
      node.getBuilder().sizes(shape.slice(start, count), count));
}

static LogicalResult convertSize(Node &node) {
  return node.addResult(
      buildIndex(node.getBuilder(), getExtents(node.getInput(0)).getProduct()));
}

static LogicalResult convertEyeLike(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value input = node.getInput(0);
  Type type = graph::getElementType(input);
  if (node.has("dtype"))
    type = importElementType(node.getInt("dtype"), type.getContext(),
                             [&] { return node.emitError(); });
  if (!type || failed(expectRank(input, 2, "an input", node.getLoc())))
    return failure();
  Extents shape = graph::getExtents(input);
  Value isOnDiagonal =
      builder.compare(graph::Comparison::Equal,
                      buildDiagonalNumbers(builder, shape[0], shape[1]),
                      buildIndex(builder, node.getInt("k")));
  return node.addResult(builder.convert<graph::CastOp>(isOnDiagonal, type));
}

/// Exact over the whole range of i64, and saturating.
static int64_t countSteps(int64_t start, int64_t limit, int64_t delta) {
  if (delta > 0 ? limit <= start : limit >= start)
    return 0;
  uint64_t distance =
      uint64_t(std::max(start, limit)) - uint64_t(std::min(start, limit));
  uint64_t steps = llvm::divideCeil(distance, delta > 0 ? uint64_t(delta)
                                                        : -uint64_t(delta));
  return int64_t(std::min<uint64_t>(steps, INT64_MAX));
}

/// The quotient is rounded to float32 if the bounds were, so that a step of 0.1
/// gives 3 values below 0.3.
static int64_t countSteps(double start, double limit, double delta,
                          bool isDouble) {
  double steps = (limit - start) / delta;
  steps = std::ceil(isDouble ? steps : float(steps));
  return steps > 0 ? int64_t(std::min(steps, 0x1p62)) : 0;
}

/// For a range between integers that may depend on extents.
static FailureOr<Extent> countVaryingSteps(Node &node) {
  FailureOr<Extents> start = node.getSizes(0, "start"),
                     limit = node.getSizes(1, "limit");
  FailureOr<graph::Shape> delta = node.getConstantInts(2, "delta");
  if (failed(start) || failed(limit) || failed(delta))
    return failure();
  if (start->size() != 1 || limit->size() != 1 || delta->size() != 1 ||
      delta->front() == 0)
    return node.emitError()
           << "expected three integers, of which \"delta\" is not 0";
  int64_t sign = delta->front() < 0 ? -1 : 1;
  return max(ceilDiv((limit->front() - start->front()) * sign,
                     Extent(delta->front()) * sign),
             0);
}

static FailureOr<Extent> getRangeLength(Node &node, Type type) {
  if (llvm::any_of(node.getInputs(), [](Value input) {
        return input.getDefiningOp<graph::SizesOp>();
      }))
    return countVaryingSteps(node);
  static constexpr StringLiteral kRoles[] = {"start", "limit", "delta"};
  SmallVector<double, 3> reals;
  SmallVector<int64_t, 3> integers;
  for (auto [index, role] : llvm::enumerate(kRoles)) {
    FailureOr<SmallVector<double>> value = node.getConstantReals(index, role);
    if (failed(value))
      return failure();
    if (value->size() != 1 || !std::isfinite(value->front()) ||
        graph::getElementType(node.getInput(index)) != type)
      return node.emitError()
             << "expected one finite " << describeElementType(type) << " as \""
             << role << '"';
    reals.push_back(value->front());
    // A double does not hold every i64.
    if (type.isSignlessInteger(64))
      llvm::append_range(
          integers, node.getConstantInts(index, role).value_or(graph::Shape()));
  }
  if (reals[2] == 0)
    return node.emitError() << "\"delta\" cannot be 0";
  if (integers.size() == 3)
    return Extent(countSteps(integers[0], integers[1], integers[2]));
  return Extent(countSteps(reals[0], reals[1], reals[2],
                           type.isF64() || type.isInteger()));
}

/// Floats are computed in float64, which is as wide as any `stash_type`.
static LogicalResult convertRange(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Type type = graph::getElementType(node.getInput(0));
  FailureOr<Extent> length = getRangeLength(node, type);
  if (failed(length))
    return failure();
  Type wideType = type.isInteger() ? Type(builder.getOpBuilder().getI64Type())
                                   : builder.getOpBuilder().getF64Type();
  auto widen = [&](Value value) {
    return builder.convert<graph::CastOp>(value, wideType);
  };
  Value offsets = builder.binary<graph::MulOp>(
      widen(buildPositions(builder, *length)), widen(node.getInput(2)));
  return node.addResult(builder.convert<graph::CastOp>(
      builder.binary<graph::AddOp>(offsets, widen(node.getInput(0))), type));
}

ArrayRef<Converter> getConstantConverters() {
  static const Converter rows[] = {
      {"Constant",
       7,
       {0, 0},
       convertConstant,
       {{"sparse_value", Kind::SparseTensor},
        {"value", Kind::Tensor},
        {"value_float", Kind::Float},
        {"value_floats", Kind::Floats},
        {"value_int", Kind::Int},
        {"value_ints", Kind::Ints}}},
      {"ConstantOfShape",
       9,
       {1, 1},
       convertConstantOfShape,
       {{"value", Kind::Tensor}}},
      {"EyeLike",
       9,
       {1, 1},
       convertEyeLike,
       {{"dtype", Kind::Int}, {"k", Kind::Int}}},
      {"Range", 11, {3, 3}, convertRange},
      {"Range", 27, {3, 3}, convertRange, {{"stash_type", Kind::Int}}},
      {"Shape", 7, {1, 1}, convertShape},
      {"Shape",
       15,
       {1, 1},
       convertShape,
       {{"start", Kind::Int}, {"end", Kind::Int}}},
      {"Size", 7, {1, 1}, convertSize},
  };
  return rows;
}

} // namespace mlir::precast::onnx
