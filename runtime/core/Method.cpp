#include "runtime/core/Method.h"

#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"

#include <algorithm>

namespace precast::runtime {

/// Narrows `range` to the bounds of the symbol in a register, if it holds one.
static void applySymbol(const schema::Method &method, uint32_t reg,
                        Range &range) {
  for (uint32_t index = 0; index < getSize(method.symbols()); ++index) {
    const schema::Symbol &symbol = *method.symbols()->Get(index);
    if (symbol.reg() == reg)
      range = {std::max(range.min, symbol.min()),
               std::min(range.max, symbol.max()), toView(symbol.name())};
  }
}

static PortInfo describePort(const schema::Method &method,
                             const schema::Port &port) {
  PortInfo info;
  info.name = toView(port.name());
  info.kind = static_cast<ValueKind>(port.kind());
  if (info.kind != ValueKind::Tensor) {
    applySymbol(method, port.index(), info.values);
    info.isFixed = port.fixed().has_value();
    if (info.isFixed)
      info.values.min = info.values.max = *port.fixed();
    return info;
  }
  const schema::Tensor &tensor = *method.tensors()->Get(port.index());
  info.tensor = describeTensor(tensor);
  info.bytes = getByteSize(info.tensor);
  for (uint32_t axis = 0; axis < info.tensor.rank; ++axis) {
    int32_t reg = tensor.extents()->Get(axis)->reg();
    Range &range = info.extents[axis];
    range.max = info.tensor.extents[axis];
    range.min = reg < 0 ? range.max : 0;
    if (reg >= 0)
      applySymbol(method, reg, range);
  }
  return info;
}

std::string_view Method::getName() const { return toView(method->name()); }

size_t Method::getInputCount() const { return method->inputs()->size(); }

size_t Method::getOutputCount() const { return method->outputs()->size(); }

PortInfo Method::getInput(size_t index) const {
  return describePort(*method, *method->inputs()->Get(index));
}

PortInfo Method::getOutput(size_t index) const {
  return describePort(*method, *method->outputs()->Get(index));
}

Result<size_t> Method::findInput(std::string_view name) const {
  return findByName(*method->inputs(), name, "input");
}

Result<size_t> Method::findOutput(std::string_view name) const {
  return findByName(*method->outputs(), name, "output");
}

uint64_t Method::getArenaBytes() const { return method->arena_bytes(); }

} // namespace precast::runtime
