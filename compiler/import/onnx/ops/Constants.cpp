// Ops whose results are known when compiling.

#include "dialects/graph/Constants.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static Value buildInts(graph::Builder &builder, ArrayRef<int64_t> values,
                       ArrayRef<int64_t> shape) {
  auto type = RankedTensorType::get(shape, builder.getOpBuilder().getI64Type());
  return builder.constant(DenseElementsAttr::get(type, values));
}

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
    return node.addResult(buildInts(builder, value.intValue, /*shape=*/{}));
  case Kind::Ints:
    return node.addResult(buildInts(builder, value.ints,
                                    {static_cast<int64_t>(value.ints.size())}));
  default:
    TypedAttr tensor = node.loadTensor("value");
    return tensor ? node.addResult(builder.constant(tensor)) : failure();
  }
}

static LogicalResult convertConstantOfShape(Node &node) {
  graph::Builder &builder = node.getBuilder();
  FailureOr<graph::Shape> shape = node.getConstantInts(0, "shape");
  if (failed(shape) ||
      failed(verifyShape(*shape, [&] { return node.emitError(); })))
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
  RankedTensorType resultType = type.clone(*shape);
  if (resultType.getNumElements() == 0)
    return node.addResult(builder.constant(graph::copyToAttr(resultType, {})));
  return node.addResult(builder.constant(
      DenseElementsAttr::get(resultType, element.getSplatValue<Attribute>())));
}

static LogicalResult convertShape(Node &node) {
  ArrayRef<int64_t> shape = graph::getShape(node.getInput(0));
  int64_t rank = shape.size();
  auto clampAxis = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  int64_t start = clampAxis(node.getInt("start", 0));
  int64_t end = clampAxis(node.getInt("end", rank));
  int64_t count = std::max<int64_t>(end - start, 0);
  return node.addResult(
      buildInts(node.getBuilder(), shape.slice(start, count), {count}));
}

ArrayRef<Converter> getConstantConverters() {
  static const Converter rows[] = {
      {"Constant",
       7,
       {0, 0},
       convertConstant,
       {{"value", Kind::Tensor},
        {"value_float", Kind::Float},
        {"value_floats", Kind::Floats},
        {"value_int", Kind::Int},
        {"value_ints", Kind::Ints}}},
      {"ConstantOfShape",
       9,
       {1, 1},
       convertConstantOfShape,
       {{"value", Kind::Tensor}}},
      {"Shape", 7, {1, 1}, convertShape},
      {"Shape",
       15,
       {1, 1},
       convertShape,
       {{"start", Kind::Int}, {"end", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
