#include "compiler/import/torch/Schema.h"

#include "llvm/ADT/StringSwitch.h"

namespace mlir::precast::torch {

Json Json::operator[](StringRef key) const {
  const llvm::json::Object *object = value ? value->getAsObject() : nullptr;
  return object ? object->get(key) : nullptr;
}

std::vector<Json> Json::getItems() const {
  std::vector<Json> items;
  if (value && value->getAsArray())
    for (const llvm::json::Value &item : *value->getAsArray())
      items.emplace_back(&item);
  return items;
}

StringRef Json::getTag() const {
  const llvm::json::Object *object = value ? value->getAsObject() : nullptr;
  return object && object->size() == 1 ? StringRef(object->begin()->first) : "";
}

StringRef Json::getString() const {
  return value ? value->getAsString().value_or("") : "";
}

std::optional<int64_t> Json::getInt() const {
  if (value && value->getAsBoolean())
    return *value->getAsBoolean();
  return value ? value->getAsInteger() : std::nullopt;
}

std::optional<double> Json::getNumber() const {
  if (value && value->getAsNumber())
    return value->getAsNumber();
  return llvm::StringSwitch<std::optional<double>>(getString())
      .Case("Infinity", INFINITY)
      .Case("-Infinity", -INFINITY)
      .Case("NaN", NAN)
      .Default(getInt());
}

Type importScalarType(Json scalarType, Location loc) {
  using runtime::ElementType;
  static constexpr std::pair<int64_t, ElementType> types[] = {
      {1, ElementType::U8},    {2, ElementType::I8},   {3, ElementType::I16},
      {4, ElementType::I32},   {5, ElementType::I64},  {6, ElementType::F16},
      {7, ElementType::F32},   {8, ElementType::F64},  {12, ElementType::Bool},
      {13, ElementType::BF16}, {28, ElementType::U16}, {34, ElementType::U32},
      {35, ElementType::U64}};
  int64_t number = scalarType.getInt().value_or(0);
  for (auto [known, type] : types)
    if (known == number)
      return graph::getElementType(loc.getContext(), type);
  emitError(loc) << "PyTorch's element type number " << number
                 << " is not supported";
  return nullptr;
}

StringRef getValueName(Json argument) {
  if (Json name = argument["name"] ? argument["name"] : argument["as_name"])
    return name.getString();
  return argument.getTag().empty() ? "" : getValueName(argument.getPayload());
}

static void addValues(Json argument, SmallVectorImpl<Json> &values) {
  if (!getValueName(argument).empty())
    values.push_back(argument);
  for (Json item : argument.getPayload().getItems())
    addValues(item, values);
}

SmallVector<StringRef> getOperandNames(Json node) {
  SmallVector<Json> operands;
  for (Json input : node["inputs"].getItems())
    addValues(input["arg"], operands);
  return llvm::map_to_vector(operands, getValueName);
}

SmallVector<Json> getResults(Json node) {
  SmallVector<Json> results;
  for (Json output : node["outputs"].getItems())
    if (output["as_tensors"])
      addValues(output, results);
    else
      results.push_back(output);
  return results;
}

} // namespace mlir::precast::torch
