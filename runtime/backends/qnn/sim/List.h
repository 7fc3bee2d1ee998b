#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_LIST_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_LIST_H

#include "runtime/core/Result.h"

#include <algorithm>
#include <memory>
#include <new>

namespace precast::runtime::qnn {

/// A vector that reports a failure to allocate, where std::vector would abort.
template <typename T>
class List {
public:
  Status append(T element) {
    if (count == capacity)
      PRECAST_RETURN_IF_ERROR(grow());
    elements[count++] = std::move(element);
    return {};
  }

  void removeLast() { elements[--count] = T(); }

  T *data() const { return elements.get(); }
  size_t size() const { return elements ? count : 0; }
  T *begin() const { return data(); }
  T *end() const { return data() + size(); }
  T &operator[](size_t index) const { return elements[index]; }

private:
  Status grow() {
    size_t larger = std::max<size_t>(2 * capacity, 8);
    std::unique_ptr<T[]> moved(new (std::nothrow) T[larger]());
    if (!moved)
      return Status(StatusCode::OutOfMemory, "cannot allocate a list of {}",
                    larger);
    std::move(begin(), end(), moved.get());
    elements = std::move(moved);
    capacity = larger;
    return {};
  }

  std::unique_ptr<T[]> elements;
  size_t count = 0;
  size_t capacity = 0;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_LIST_H
