#include "compiler/import/torch/Node.h"

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast::torch {

static Type widen(Type type) {
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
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

Expr Node::lookup(StringRef name) {
  Expr tensor = wrap(scope.lookup(name, getLoc()));
  return tensor ? tensor.castTo(widen(tensor.getType()))
                : fail("an input is missing");
}

std::optional<int64_t> Node::resolveInt(Json argument) const {
  StringRef tag = argument.getTag();
  if (tag == "as_sym_int" || tag == "as_sym_bool")
    return resolveInt(argument.getPayload());
  if (tag == "as_name") {
    auto found = scope.integers.find(argument.getPayload().getString());
    return found == scope.integers.end() ? std::nullopt
                                         : std::optional(found->second);
  }
  if (tag == "as_int" || tag == "as_bool")
    return argument.getPayload().getInt();
  return argument.getInt();
}

Expr Node::get(StringRef name) {
  if (isTensor(name))
    return lookup(getTensorName(name));
  if (std::optional<int64_t> integer = resolveInt(find(name)))
    return wrap(buildIndex(builder, *integer));
  return wrap(buildFilled(builder, getNumber(name), {},
                          builder.getOpBuilder().getF64Type()));
}

SmallVector<Value> Node::getTensors(StringRef name) {
  return llvm::map_to_vector(
      find(name).getPayload().getItems(), [&](Json item) -> Value {
        if (item["as_none"])
          return nullptr;
        return lookup(
            (item["as_tensor"] ? item["as_tensor"] : item)["name"].getString());
      });
}

int64_t Node::getInt(StringRef name, std::optional<int64_t> fallback) {
  std::optional<int64_t> value = has(name) ? resolveInt(find(name)) : fallback;
  if (!value)
    fail("expected an integer as \"" + name + "\"");
  return value.value_or(1);
}

double Node::getNumber(StringRef name, std::optional<double> fallback) {
  std::optional<double> value =
      has(name) ? find(name)["as_float"].getNumber() : fallback;
  if (!value)
    value = resolveInt(find(name));
  if (!value)
    fail("expected a number as \"" + name + "\"");
  return value.value_or(1);
}

StringRef Node::getString(StringRef name, StringRef fallback) const {
  return has(name) ? find(name)["as_string"].getString() : fallback;
}

graph::Shape Node::getInts(StringRef name) {
  if (std::optional<int64_t> single = resolveInt(find(name)))
    return {*single};
  graph::Shape values;
  for (Json item : find(name).getPayload().getItems()) {
    std::optional<int64_t> value = resolveInt(item);
    if (!value)
      fail("expected integers as \"" + name + "\"");
    values.push_back(value.value_or(1));
  }
  return values;
}

SmallVector<double> Node::getNumbers(StringRef name) {
  return llvm::map_to_vector(find(name).getPayload().getItems(),
                             [&](Json item) {
                               if (!item.getNumber())
                                 fail("expected numbers as \"" + name + "\"");
                               return item.getNumber().value_or(1);
                             });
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

SmallVector<StringRef> Node::getResultNames() const {
  SmallVector<StringRef> names;
  for (Json output : node["outputs"].getItems()) {
    if (output["as_tensor"])
      names.push_back(output["as_tensor"]["name"].getString());
    for (Json item : output["as_tensors"].getItems())
      names.push_back(item["name"].getString());
  }
  return names;
}

Type Node::getResultType() {
  SmallVector<StringRef> names = getResultNames();
  Type type = importScalarType(
      names.empty() ? Json() : tensorValues[names.front()]["dtype"], getLoc());
  isFailed |= !type;
  return type ? widen(type) : builder.getOpBuilder().getF32Type();
}

} // namespace mlir::precast::torch
