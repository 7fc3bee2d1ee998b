#ifndef PRECAST_RUNTIME_CORE_SPAN_H
#define PRECAST_RUNTIME_CORE_SPAN_H

#include <cstddef>
#include <type_traits>
#include <utility>

namespace precast::runtime {

/// A borrowed run of elements; C++17 has no std::span.
template <typename T>
class Span {
public:
  constexpr Span() = default;
  constexpr Span(T *data, size_t size) : first(data), count(size) {}

  template <size_t N>
  constexpr Span(T (&array)[N]) : first(array), count(N) {}

  template <typename Container,
            typename = std::enable_if_t<std::is_convertible_v<
                decltype(std::declval<Container &>().data()), T *>>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): copies alike.
  constexpr Span(Container &&container)
      : first(container.data()), count(container.size()) {}

  constexpr T *data() const { return first; }
  constexpr size_t size() const { return count; }
  constexpr bool empty() const { return count == 0; }
  constexpr T *begin() const { return first; }
  constexpr T *end() const { return first + count; }
  constexpr T &operator[](size_t index) const { return first[index]; }
  constexpr Span slice(size_t offset, size_t size) const {
    return {first + offset, size};
  }

private:
  T *first = nullptr;
  size_t count = 0;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_SPAN_H
