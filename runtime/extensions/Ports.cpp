#include "runtime/extensions/Ports.h"

#include "runtime/kernels/Cast.h"

namespace precast::runtime {

static ValueKind getScalarKind(ElementType type) {
  if (type == ElementType::Bool)
    return ValueKind::Bool;
  return kernels::isFloat(type) ? ValueKind::Float : ValueKind::Int;
}

Result<Value> toInputValue(const PortInfo &port, const Tensor &array) {
  if (port.kind == ValueKind::Tensor)
    return Value(array);
  if (port.isFixed && !array.data)
    return Value::fromRegister(port.kind, port.values.min);
  ValueKind kind = getScalarKind(array.type);
  if (kind == ValueKind::Int && port.kind == ValueKind::Float)
    kind = ValueKind::Float;
  if (array.rank != 0 || kind != port.kind)
    return Status(StatusCode::InvalidArgument,
                  "input \"{}\" must be {} of shape [], found {} of shape {}",
                  port.name, describe(port.kind), getInfo(array.type).name,
                  array.getShape());
  Value value;
  value.kind = port.kind;
  kernels::castElements(array.type, array.data, ElementType::F64, &value.real,
                        1);
  kernels::castElements(array.type, array.data, ElementType::I64,
                        &value.integer, 1);
  if (array.type == ElementType::U64 && kind == ValueKind::Int &&
      value.integer < 0)
    return Status(StatusCode::InvalidArgument,
                  "input \"{}\" does not fit in an int64", port.name);
  return value;
}

} // namespace precast::runtime
