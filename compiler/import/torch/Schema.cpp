#include "compiler/import/torch/Schema.h"

#include "compiler/import/decompose/Axes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::precast::torch {

using graph::Shape;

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

std::optional<Shape> getConstantInts(Json list) {
  Shape values;
  for (Json item : list.getItems()) {
    std::optional<int64_t> value = item["as_int"].getInt();
    if (!value)
      return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

std::optional<Shape> findDenseOrder(ArrayRef<int64_t> shape,
                                    ArrayRef<int64_t> strides) {
  if (shape.size() != strides.size())
    return std::nullopt;
  auto order = llvm::to_vector<4>(llvm::seq<int64_t>(shape.size()));
  llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
    return std::pair(strides[lhs], rhs) > std::pair(strides[rhs], lhs);
  });
  int64_t expected = 1;
  for (int64_t axis : llvm::reverse(order)) {
    if (shape[axis] != 1 && strides[axis] != expected)
      return std::nullopt;
    expected *= shape[axis];
  }
  return order;
}

Value buildStridedView(graph::Builder &builder, Value storage,
                       ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                       int64_t offset) {
  if (!storage)
    return nullptr;
  bool isValid = graph::isValidShape(shape) && shape.size() == strides.size() &&
                 offset >= 0;
  int64_t count = isValid ? llvm::product_of(shape) : 0;
  uint64_t last = offset;
  for (auto [extent, stride] : llvm::zip(shape, strides))
    last = llvm::SaturatingMultiplyAdd<uint64_t>(extent - 1, stride, last);
  if (!isValid || (count > 0 && last >= static_cast<uint64_t>(
                                            graph::getShape(storage)[0]))) {
    emitError(builder.getLoc())
        << "a tensor of shape " << graph::formatShape(shape) << " and strides "
        << graph::formatShape(strides) << " reaches outside its storage";
    return nullptr;
  }
  if (count == 0)
    return builder.reshape(sliceAlong(builder, storage, 0, 0, 0), shape);

  if (std::optional<Shape> order = findDenseOrder(shape, strides))
    return builder.transpose(
        builder.reshape(sliceAlong(builder, storage, 0, offset, count),
                        applyPermutation(shape, *order)),
        invertPermutationVector(*order));
  Value positions = buildIndex(builder, offset);
  for (auto [axis, extent] : llvm::enumerate(shape))
    positions = builder.binary<graph::AddOp>(
        positions, buildPositions(builder, extent, shape.size() - 1 - axis,
                                  strides[axis]));
  return builder.create<graph::GatherOp>(storage, positions, 0);
}

} // namespace mlir::precast::torch
