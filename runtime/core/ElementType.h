#ifndef PRECAST_RUNTIME_CORE_ELEMENTTYPE_H
#define PRECAST_RUNTIME_CORE_ELEMENTTYPE_H

#include <cstddef>
#include <cstdint>

namespace precast::runtime {

/// The values are those of the program file.
enum class ElementType : uint8_t {
  F32,
  F16,
  BF16,
  F64,
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  I4,
  U4,
};

enum class ElementKind : uint8_t { Float, BFloat, Bool, Signed, Unsigned };

struct ElementTypeInfo {
  /// As NumPy spells it.
  const char *name;
  ElementKind kind;
  /// As stored: a bool takes a byte, and 4-bit elements are packed.
  uint8_t bits;
};

/// Indexed by ElementType.
inline constexpr ElementTypeInfo kElementTypes[] = {
    {"float32", ElementKind::Float, 32},   {"float16", ElementKind::Float, 16},
    {"bfloat16", ElementKind::BFloat, 16}, {"float64", ElementKind::Float, 64},
    {"bool", ElementKind::Bool, 8},        {"int8", ElementKind::Signed, 8},
    {"uint8", ElementKind::Unsigned, 8},   {"int16", ElementKind::Signed, 16},
    {"uint16", ElementKind::Unsigned, 16}, {"int32", ElementKind::Signed, 32},
    {"uint32", ElementKind::Unsigned, 32}, {"int64", ElementKind::Signed, 64},
    {"uint64", ElementKind::Unsigned, 64}, {"int4", ElementKind::Signed, 4},
    {"uint4", ElementKind::Unsigned, 4},
};

inline constexpr size_t kElementTypeCount =
    sizeof(kElementTypes) / sizeof(kElementTypes[0]);

constexpr const ElementTypeInfo &getInfo(ElementType type) {
  return kElementTypes[static_cast<size_t>(type)];
}

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_ELEMENTTYPE_H
