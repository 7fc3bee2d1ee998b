#include "compiler/import/torch/Node.h"

#include "compiler/import/decompose/Axes.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::torch {

static Type widen(Type type) {
  return graph::isShortFloat(type) ? Float32Type::get(type.getContext()) : type;
}

Expr Node::fail(const Twine &message) {
  isFailed = true;
  emitError(getLoc(), message);
  return wrap(builder.constant(0.0f, {}));
}

Json Node::find(StringRef name) const {
  for (Json input : node["inputs"].getItems())
    if (input["name"].getString() == name && input["arg"].getTag() != "as_none")
      return input["arg"];
  return nullptr;
}

StringRef Node::getTensorName(StringRef name) const {
  return find(name)["as_tensor"]["name"].getString();
}

std::optional<Node> Node::getProducer(StringRef name, StringRef target) const {
  Json producer = scope.getProducer(getTensorName(name));
  if (producer["target"].getString() != ("torch.ops." + target).str())
    return std::nullopt;
  return Node(producer, scope, builder);
}

SmallVector<Json> Node::getArguments() const {
  return llvm::map_to_vector(node["inputs"].getItems(),
                             [](Json input) { return input["arg"]; });
}

Expr Node::resolve(Json argument) {
  Expr tensor = wrap(scope.resolve(argument, builder));
  return tensor ? tensor.castTo(widen(tensor.getType()))
                : fail("an input is missing");
}

template <typename T>
std::optional<T> Node::evaluate(Json argument) {
  constexpr bool isReal = std::is_same_v<T, double>;
  if (getValueName(argument).empty()) {
    // A literal may be bare in a list, or wrapped in one or two unions.
    while (!argument.getTag().empty() && !argument["as_string"])
      argument = argument.getPayload();
    if constexpr (isReal)
      return argument.getNumber();
    else
      return argument.getInt();
  }
  Expr number = resolve(argument);
  if (number.getRank() != 0 || (!isReal && number.isFloat()))
    return std::nullopt;
  FailureOr<graph::ConstantData> data =
      graph::evaluate(Value(isReal ? number.toF64() : number.toI64()));
  return failed(data) ? std::nullopt : std::optional(data->getValues<T>()[0]);
}

MaybeExtent Node::evaluateSize(Json argument) {
  if (!getValueName(argument).empty())
    if (auto sizes = Value(resolve(argument)).getDefiningOp<graph::SizesOp>();
        sizes && sizes.getType().getRank() == 0)
      return sizes.getElements().getValues().front();
  return evaluate<int64_t>(argument);
}

bool Node::isVariable(StringRef name) {
  return isTensor(name) ||
         (!getValueName(find(name)).empty() && !evaluate<double>(find(name)) &&
          !evaluateSize(find(name)));
}

bool Node::expectStaticInputs() {
  for (StringRef name : getOperandNames(node))
    if (Value input = scope.lookup(name, builder);
        input && graph::varies(input))
      fail("this op needs extents that do not vary, found " +
           graph::formatShape(getExtents(input)));
  return !isFailed;
}

Extent Node::getSize(StringRef name, MaybeExtent fallback) {
  MaybeExtent value =
      has(name) ? evaluateSize(find(name)) : std::move(fallback);
  if (!value)
    failToRead(name, "an integer");
  return value.value_or(1);
}

Extents Node::getSizes(StringRef name) {
  if (find(name).getTag().ends_with("int"))
    return {getSize(name)};
  Extents values;
  for (Json item : find(name).getPayload().getItems()) {
    MaybeExtent value = evaluateSize(item);
    if (!value)
      failToRead(name, "integers");
    values.push_back(value.value_or(1));
  }
  return values;
}

void Node::failToRead(StringRef name, StringRef expected) {
  if (find(name).getTag().starts_with("as_sym_"))
    fail("\"" + name + "\" must be known when compiling; if it comes from an " +
         "int input, fix that with --dim INPUT=N. It cannot come from a "
         "tensor's values, nor from a size as a float");
  else
    fail("expected " + expected + " as \"" + name + "\"");
}

Expr Node::get(StringRef name) {
  return has(name) ? resolve(find(name))
                   : fail("the argument \"" + name + "\" is missing");
}

SmallVector<Value> Node::getTensors(StringRef name) {
  return llvm::map_to_vector(find(name).getPayload().getItems(),
                             [&](Json item) -> Value {
                               return item["as_none"] ? Value() : resolve(item);
                             });
}

int64_t Node::getInt(StringRef name, std::optional<int64_t> fallback) {
  MaybeInt value = has(name) ? evaluate<int64_t>(find(name)) : fallback;
  if (!value)
    failToRead(name, "an integer");
  return value.value_or(1);
}

double Node::getNumber(StringRef name, std::optional<double> fallback) {
  std::optional<double> value =
      has(name) ? evaluate<double>(find(name)) : fallback;
  if (!value)
    failToRead(name, "a number");
  return value.value_or(1);
}

Type Node::getScalarType(StringRef name) {
  Type type = importScalarType(find(name)["as_scalar_type"], getLoc());
  isFailed |= !type;
  return type ? type : builder.getOpBuilder().getF32Type();
}

StringRef Node::getString(StringRef name, StringRef fallback) const {
  return has(name) ? find(name)["as_string"].getString() : fallback;
}

graph::Shape Node::getInts(StringRef name) {
  Extents values = getSizes(name);
  if (!values.varies())
    return graph::getBounds(values);
  failToRead(name, "integers");
  return graph::Shape(values.size(), 1);
}

SmallVector<double> Node::getNumbers(StringRef name) {
  SmallVector<double> values;
  for (Json item : find(name).getPayload().getItems()) {
    std::optional<double> value = evaluate<double>(item);
    if (!value)
      failToRead(name, "numbers");
    values.push_back(value.value_or(1));
  }
  return values;
}

graph::Shape Node::getAxes(StringRef name, int64_t rank) {
  FailureOr<graph::Shape> axes = normalizeAxes(getInts(name), rank, getLoc());
  isFailed |= failed(axes);
  return failed(axes) ? graph::Shape() : *axes;
}

FloatType Node::getRecordedFloats(StringRef name) {
  if (!isTensor(name) || !get(name).isFloat())
    return nullptr;
  return dyn_cast_if_present<FloatType>(importScalarType(
      scope.getMetadata(getTensorName(name))["dtype"], getLoc()));
}

int64_t Node::getAxis(StringRef name, int64_t rank,
                      std::optional<int64_t> fallback) {
  int64_t axis = getInt(name, fallback);
  if (axis >= -rank && axis < rank)
    return axis < 0 ? axis + rank : axis;
  fail("there is no axis " + Twine(axis) + " in a tensor of rank " +
       Twine(rank));
  return 0;
}

bool Node::isResultUsed(size_t index) const {
  SmallVector<Json> results = getResults(node);
  return index < results.size() && scope.isUsed(getValueName(results[index]));
}

Json Node::getResultMetadata() const {
  SmallVector<Json> results = getResults(node);
  return results.empty() ? Json() : scope.getMetadata(getValueName(results[0]));
}

Count Node::getCount() const {
  std::string name = node["name"].getString().str();
  return {name, scope.getSymbols().getOptions().getLimit(name)};
}

std::optional<Extents> Node::getResultShape() const {
  return scope.getSymbols().evaluateAll(getResultMetadata()["sizes"]);
}

Type Node::getRecordedType() {
  Type type = importScalarType(getResultMetadata()["dtype"], getLoc());
  isFailed |= !type;
  return type;
}

Type Node::getResultType() {
  Type type = getRecordedType();
  return type ? widen(type) : builder.getOpBuilder().getF32Type();
}

Value Node::giveAll(ArrayRef<Value> results) {
  if (results.empty() || llvm::is_contained(results, Value()))
    return fail("it has no results");
  furtherResults.assign(results.drop_front());
  return results.front();
}

} // namespace mlir::precast::torch
