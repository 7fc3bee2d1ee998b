// What replaces each `{}` of a message: an integer, text or a shape. printf
// would cost a microcontroller more than the rest of the core, and a template
// for each list of types a tenth of it. So the arguments go to one variadic
// function, with a word that says what they are.

#ifndef PRECAST_RUNTIME_CORE_MESSAGEARGUMENTS_H
#define PRECAST_RUNTIME_CORE_MESSAGEARGUMENTS_H

#include "runtime/core/Span.h"

#include <cstdint>
#include <string_view>

namespace precast::runtime::message {

using Shape = Span<const int64_t>;

enum Kind : uint8_t {
  End,
  Int32,
  UInt32,
  Int64,
  UInt64,
  CString,
  Text,
  Extents
};
constexpr int kKindBits = 3;

template <typename T>
constexpr Kind getKind() {
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>)
    return sizeof(T) <= sizeof(int32_t) ? Int32 : Int64;
  else if constexpr (std::is_integral_v<T>)
    return sizeof(T) <= sizeof(int32_t) ? UInt32 : UInt64;
  else if constexpr (std::is_convertible_v<const T &, const char *>)
    return CString;
  else if constexpr (std::is_convertible_v<const T &, std::string_view>)
    return Text;
  else
    return Extents;
}

/// The first argument's kind is in the lowest bits.
template <typename... Arguments>
inline constexpr uint32_t kKinds = End;
template <typename First, typename... Others>
inline constexpr uint32_t kKinds<First, Others...> = [] {
  static_assert((1 + sizeof...(Others)) * kKindBits <= 32);
  return kKinds<Others...> << kKindBits | getKind<First>();
}();

/// As the type that its kind stands for.
template <typename T>
[[gnu::always_inline]] inline decltype(auto) convert(const T &value) {
  constexpr Kind kKind = getKind<T>();
  if constexpr (kKind == Int32 || kKind == Int64)
    return std::conditional_t<kKind == Int32, int32_t, int64_t>(value);
  else if constexpr (kKind == UInt32 || kKind == UInt64)
    return std::conditional_t<kKind == UInt32, uint32_t, uint64_t>(value);
  else if constexpr (kKind == CString)
    return static_cast<const char *>(value);
  else if constexpr (std::is_same_v<T, std::string_view>)
    return (value);
  else
    return std::conditional_t<kKind == Text, std::string_view, Shape>(value);
}

/// Text and shapes go by address.
template <typename T>
[[gnu::always_inline]] inline auto pass(const T &converted) {
  if constexpr (std::is_class_v<T>)
    return &converted;
  else
    return converted;
}

} // namespace precast::runtime::message

#endif // PRECAST_RUNTIME_CORE_MESSAGEARGUMENTS_H
