#include "compiler/plan/VariantChoice.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace mlir::precast {

using namespace program;
using graph::Extent;
using Column = VariantChoice::Column;

/// The least and greatest values of each entry, ascending and each once.
static std::set<std::pair<int64_t, int64_t>> getRanges(const Column &values) {
  std::set<std::pair<int64_t, int64_t>> ranges;
  for (const Extent &value : values)
    ranges.emplace(value.getMin(), value.getMax());
  return ranges;
}

static SymbolOp createSymbol(OpBuilder &builder, StringRef name,
                             const Column &values) {
  constexpr int64_t kMaxListed = 4096;
  auto ranges = getRanges(values);
  int64_t least = std::max<int64_t>(ranges.begin()->first, 0), greatest = least;
  bool isListed = !values.varies();
  for (auto [low, high] : ranges) {
    isListed |= low > greatest + 1;
    greatest = std::max(greatest, high);
  }
  std::set<int64_t> listed;
  if (isListed && (!values.varies() || greatest <= kMaxListed))
    for (auto [low, high] : ranges)
      for (int64_t value = low; value <= high; ++value)
        listed.insert(value);
  return SymbolOp::create(
      builder, builder.getUnknownLoc(), builder.getI64Type(), name, least,
      greatest,
      listed.empty() ? nullptr
                     : builder.getDenseI64ArrayAttr(llvm::to_vector(listed)));
}

/// As in "1,8..16".
static std::string format(const Column &values) {
  SmallVector<std::string> parts;
  for (auto [low, high] : getRanges(values))
    parts.push_back(std::to_string(low) +
                    (low == high ? "" : ".." + std::to_string(high)));
  const Extent &last = values.back();
  if (last.varies() && last.getSymbolName().empty())
    parts.back() += " as " + last.str();
  return llvm::join(parts, ",");
}

VariantChoice::Port
VariantChoice::describe(ArrayRef<Value> tensors,
                        function_ref<Value(const Column &, size_t)> getExtent) {
  graph::Shape shape(graph::getShape(tensors.front())), bounds;
  Port port;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Column values;
    for (Value tensor : tensors)
      values.push_back(graph::getExtents(tensor)[axis]);
    if (llvm::all_equal(values) && !values.varies())
      continue;
    shape[axis] = ShapedType::kDynamic;
    bounds.push_back(*llvm::max_element(graph::getBounds(values)));
    port.extents.push_back(getExtent(values, axis));
  }
  Type element = graph::getElementType(tensors.front());
  port.type = BufferType::get(element.getContext(),
                              RankedTensorType::get(shape, element), bounds);
  return port;
}

/// The name of the dimension that has these values, or else empty.
StringRef VariantChoice::findDim(const Column &values) const {
  if (StringRef name = values.back().getSymbolName(); !name.empty())
    return name;
  for (NamedAttribute dim : graph::getVariantDims(method.getLead()))
    if (llvm::equal(method.functions, values,
                    [&](func::FuncOp function, const Extent &value) {
                      Attribute own =
                          graph::getVariantDims(function).get(dim.getName());
                      return own &&
                             graph::getDimRange(own) ==
                                 std::pair(value.getMin(), value.getMax());
                    }))
      return dim.getName();
  return {};
}

Value VariantChoice::findScalar(const Column &values) const {
  const Criterion *found = llvm::find_if(criteria, [&](const Criterion &each) {
    return each.values == values && each.scalar.getDefiningOp<SymbolOp>();
  });
  return found == criteria.end() ? nullptr : found->scalar;
}

VariantChoice::Port VariantChoice::addInput(ArrayRef<Value> tensors,
                                            StringRef name) {
  return describe(tensors, [&](const Column &values, size_t axis) {
    if (Value extent = findScalar(values))
      return extent;
    std::string symbol = findDim(values).str();
    if (symbol.empty())
      symbol = (name + ":" + Twine(axis)).str();
    criteria.push_back({symbol, values, createSymbol(builder, symbol, values)});
    return criteria.back().scalar;
  });
}

void VariantChoice::addScalarInput(Value scalar, const Column &values,
                                   StringRef name) {
  criteria.push_back({name.str(), values, scalar});
}

/// Whether the inputs suit a variant, or null if they must.
FailureOr<Value> VariantChoice::matchInputs(size_t variant) {
  ExtentRegisters &own = registers[variant];
  auto left = llvm::to_vector(llvm::make_pointer_range(criteria));
  Value suits;
  while (!left.empty()) {
    auto *next = llvm::find_if(left, [&](const Criterion *each) {
      return own.canMatch(each->values[variant]);
    });
    if (next == left.end())
      return emitError(builder.getUnknownLoc())
             << "the inputs' shapes do not tell the symbols of "
             << left.front()->values[variant].str();
    suits = own.compute(Operator::Min, suits,
                        own.match((*next)->values[variant], (*next)->scalar));
    left.erase(next);
  }
  return suits;
}

LogicalResult VariantChoice::choose() {
  Value any;
  for (auto [variant, own] : llvm::enumerate(registers)) {
    FailureOr<Value> suits = matchInputs(variant);
    if (failed(suits) || (!*suits && registers.size() == 1))
      return suits;
    // The first that suits wins, should two take the same inputs.
    Value isFirst =
        any ? own.compute(Operator::Equal, any, own.get(0)) : own.get(1);
    flags.push_back(own.compute(Operator::Min, isFirst, *suits));
    any = own.compute(Operator::Max, any, flags.back());
  }
  std::string message = "the inputs suit no variant; it was compiled for";
  for (const Criterion &each : criteria)
    message += (" " + Twine(each.name) + "=" + format(each.values)).str();
  CheckOp::create(builder, builder.getUnknownLoc(), any, message);
  return success();
}

bool VariantChoice::knowsShape(ArrayRef<Value> tensors) const {
  for (auto [tensor, own] : llvm::zip(tensors, registers))
    for (const Extent &extent : graph::getExtents(tensor))
      if (!own.knows(extent))
        return false;
  return true;
}

VariantChoice::Port VariantChoice::addOutput(ArrayRef<Value> tensors) {
  return describe(tensors, [&](const Column &values, size_t) {
    Value extent = findScalar(values);
    if (extent || registers.size() == 1)
      return extent ? extent : registers.front().get(values.front());
    for (auto [flag, own, value] : llvm::zip(flags, registers, values))
      extent = own.compute(Operator::Add, extent,
                           own.compute(Operator::Mul, flag, own.get(value)));
    return extent;
  });
}

} // namespace mlir::precast
