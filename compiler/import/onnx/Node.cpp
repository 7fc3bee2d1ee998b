#include "compiler/import/onnx/Node.h"

#include "compiler/import/onnx/SparseTensors.h"
#include "compiler/import/onnx/Types.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast::onnx {

/// Lists have an entry for an axis or an output. A far longer one is a mistake,
/// and is refused before it is evaluated.
static constexpr int64_t kMaxListLength = 1 << 20;

StringRef getNodeName(const NodeProto &node) {
  if (!node.name.empty())
    return node.name;
  for (StringRef output : node.outputs)
    if (!output.empty())
      return output;
  return node.opType;
}

LogicalResult Node::widenShortFloats() {
  bool isFirstFloat = true;
  for (Value &input : inputs) {
    if (!input || !isa<FloatType>(graph::getElementType(input)))
      continue;
    Type type = graph::getElementType(input);
    if (graph::isShortFloat(type)) {
      if (isFirstFloat)
        shortFloatType = type;
      input = builder.convert<graph::CastOp>(
          input, builder.getOpBuilder().getF32Type());
      if (!input)
        return failure();
    }
    isFirstFloat = false;
  }
  return success();
}

FailureOr<graph::Shape> Node::getConstantInts(size_t index,
                                              StringRef role) const {
  Value input = getInput(index);
  if (!input)
    return graph::Shape();
  RankedTensorType type = graph::getTensorType(input);
  if (!(type.getElementType().isSignlessInteger(64) ||
        type.getElementType().isSignlessInteger(32)) ||
      type.getRank() > 1 || type.getNumElements() > kMaxListLength)
    return emitError() << "expected a short list of integers as \"" << role
                       << "\", found " << describeType(type);
  FailureOr<graph::ConstantData> data =
      evaluateInput(index, role, builder.getOpBuilder().getI64Type());
  if (failed(data))
    return failure();
  return graph::Shape(data->getValues<int64_t>());
}

FailureOr<Extents> Node::getSizes(size_t index, StringRef role) const {
  if (Value input = getInput(index); input && graph::getShape(input).size() < 2)
    if (auto sizes = input.getDefiningOp<graph::SizesOp>())
      return Extents(sizes.getElements().getValues());
  return getConstantInts(index, role);
}

FailureOr<Extents> Node::getSizesOrInput(StringRef name, size_t index) const {
  return has(name) ? Extents(getInts(name)) : getSizes(index, name);
}

LogicalResult Node::expectStaticInputs() const {
  for (Value input : inputs)
    if (input && graph::varies(input))
      return emitError() << "this " << Twine(proto.opType)
                         << " needs extents that do not vary, found "
                         << graph::formatShape(getExtents(input));
  return success();
}

FailureOr<SmallVector<double>> Node::getConstantReals(size_t index,
                                                      StringRef role) const {
  Value input = getInput(index);
  if (!input)
    return SmallVector<double>();
  RankedTensorType type = graph::getTensorType(input);
  if (type.getRank() > 1 || type.getNumElements() > kMaxListLength)
    return emitError() << "expected a short list of numbers as \"" << role
                       << "\", found " << describeType(type);
  FailureOr<graph::ConstantData> data =
      evaluateInput(index, role, builder.getOpBuilder().getF64Type());
  if (failed(data))
    return failure();
  return SmallVector<double>(data->getValues<double>());
}

FailureOr<graph::ConstantData> Node::evaluateInput(size_t index, StringRef role,
                                                   Type elementType) const {
  Value input = getInput(index);
  if (!graph::getConstantAttr(input))
    return emitError() << '"' << role << "\" must be known when compiling, but "
                       << "\"" << Twine(proto.inputs[index])
                       << (input.getDefiningOp<graph::SizesOp>()
                               ? "\" depends on an extent that varies"
                               : "\" is not a constant");
  input = builder.convert<graph::CastOp>(input, elementType);
  if (!input)
    return failure();
  return graph::evaluate(input);
}

FailureOr<int64_t> Node::getConstantInt(size_t index, StringRef role) const {
  FailureOr<graph::Shape> values = getConstantInts(index, role);
  if (failed(values))
    return failure();
  if (values->size() != 1)
    return emitError() << "expected one integer as \"" << role << "\", found "
                       << values->size();
  return int64_t(values->front());
}

std::optional<float> Node::matchConstantFloat(size_t index) const {
  Value input = getInput(index);
  if (!input || !graph::getConstantAttr(input) ||
      graph::getTensorType(input).getNumElements() != 1)
    return std::nullopt;
  Value rounded = builder.convert<graph::CastOp>(
      input, builder.getOpBuilder().getF32Type());
  Value restored =
      builder.convert<graph::CastOp>(rounded, graph::getElementType(input));
  if (!restored)
    return std::nullopt;
  FailureOr<graph::ConstantData> before = graph::evaluate(input);
  FailureOr<graph::ConstantData> value = graph::evaluate(rounded);
  FailureOr<graph::ConstantData> after = graph::evaluate(restored);
  if (failed(before) || failed(value) || failed(after) ||
      before->getBytes() != after->getBytes())
    return std::nullopt;
  return value->getValues<float>().front();
}

FailureOr<graph::Shape> Node::getIntsOrInput(StringRef name,
                                             size_t index) const {
  if (has(name))
    return getInts(name);
  return getConstantInts(index, name);
}

const AttributeProto *Node::find(StringRef name) const {
  for (const AttributeProto &attribute : proto.attributes)
    if (StringRef(attribute.name) == name)
      return &attribute;
  return nullptr;
}

int64_t Node::getInt(StringRef name, int64_t fallback) const {
  const AttributeProto *attribute = find(name);
  return attribute ? attribute->intValue : fallback;
}

float Node::getFloat(StringRef name, float fallback) const {
  const AttributeProto *attribute = find(name);
  return attribute ? attribute->floatValue : fallback;
}

StringRef Node::getString(StringRef name, StringRef fallback) const {
  const AttributeProto *attribute = find(name);
  return attribute ? StringRef(attribute->string) : fallback;
}

graph::Shape Node::getInts(StringRef name, ArrayRef<int64_t> fallback) const {
  const AttributeProto *attribute = find(name);
  return graph::Shape(attribute ? ArrayRef(attribute->ints) : fallback);
}

ArrayRef<float> Node::getFloats(StringRef name) const {
  const AttributeProto *attribute = find(name);
  return attribute ? ArrayRef(attribute->floats) : ArrayRef<float>();
}

ArrayRef<std::string_view> Node::getStrings(StringRef name) const {
  const AttributeProto *attribute = find(name);
  return attribute ? ArrayRef(attribute->strings)
                   : ArrayRef<std::string_view>();
}

FailureOr<size_t> Node::findChoice(StringRef name,
                                   ArrayRef<StringRef> choices) const {
  StringRef given = getString(name, choices.front());
  if (const StringRef *found = llvm::find(choices, given);
      found != choices.end())
    return found - choices.begin();
  return emitError() << "expected " << llvm::join(choices.drop_back(), ", ")
                     << " or " << choices.back() << " as \"" << name
                     << "\", found \"" << given << '"';
}

TypedAttr Node::loadTensor(StringRef name) const {
  return tensors.load(find(name)->tensor, getLoc());
}

Value Node::loadSparseTensor(StringRef name) const {
  return importSparseTensor(*find(name)->sparseTensor, tensors, builder);
}

LogicalResult Node::addResult(Value value) {
  if (value && shortFloatType && graph::getElementType(value).isF32())
    return addResultAs(value, shortFloatType);
  results.push_back(value);
  return success(value != nullptr);
}

LogicalResult Node::addResultAs(Value value, Type elementType) {
  results.push_back(builder.castResult(value, elementType));
  return success(results.back() != nullptr);
}

} // namespace mlir::precast::onnx
