// Between Python's arrays and the runtime's tensors, with no copy.

#ifndef PRECAST_TOOLS_PYTHON_ARRAYS_H
#define PRECAST_TOOLS_PYTHON_ARRAYS_H

#include "runtime/core/Tensor.h"

#include <nanobind/ndarray.h>

#include <cstdlib>
#include <memory>
#include <optional>

namespace precast::python {

/// It keeps its owner's memory alive.
using InputArray =
    nanobind::ndarray<nanobind::ro, nanobind::c_contig, nanobind::device::cpu>;

struct FreeBytes {
  void operator()(void *bytes) const { std::free(bytes); }
};
using OwnedBytes = std::unique_ptr<void, FreeBytes>;

/// Nothing unless `object` is dense and aligned in this process's memory, with
/// elements of `type`. The result points into `array`.
std::optional<runtime::Tensor>
borrow(nanobind::handle object, runtime::ElementType type, InputArray &array);

OwnedBytes allocate(size_t bytes);

/// A NumPy array that owns `bytes`, which start with the elements of `tensor`.
nanobind::object toNumpy(runtime::Tensor tensor, OwnedBytes bytes,
                         size_t capacity);

} // namespace precast::python

#endif // PRECAST_TOOLS_PYTHON_ARRAYS_H
