#ifndef PRECAST_RUNTIME_CORE_VALUE_H
#define PRECAST_RUNTIME_CORE_VALUE_H

#include "runtime/core/Tensor.h"

#include <cstring>

namespace precast::runtime {

/// The values are those of the program file.
enum class ValueKind : uint8_t { Tensor, Int, Float, Bool };

/// For messages: "a tensor".
constexpr const char *describe(ValueKind kind) {
  constexpr const char *kNames[] = {"a tensor", "an int", "a float", "a bool"};
  return kNames[static_cast<size_t>(kind)];
}

/// An input or output of a method. Only the field that `kind` names is used.
struct Value {
  Value() = default;
  Value(const Tensor &tensor) : tensor(tensor) {}

  static Value fromInt(int64_t value) { return {ValueKind::Int, value, 0}; }
  static Value fromFloat(double value) { return {ValueKind::Float, 0, value}; }
  static Value fromBool(bool value) { return {ValueKind::Bool, value, 0}; }
  /// A scalar, from the bits that a register holds.
  static Value fromRegister(ValueKind kind, int64_t bits) {
    Value value(kind, kind == ValueKind::Bool ? bits != 0 : bits, 0);
    std::memcpy(&value.real, &bits, sizeof(value.real));
    return value;
  }

  ValueKind kind = ValueKind::Tensor;
  Tensor tensor;
  /// An int, or a bool as 0 or 1.
  int64_t integer = 0;
  double real = 0;

private:
  Value(ValueKind kind, int64_t integer, double real)
      : kind(kind), integer(integer), real(real) {}
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_VALUE_H
