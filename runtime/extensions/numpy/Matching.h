// Matches arrays, as people save them, to a method's inputs.

#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_MATCHING_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_MATCHING_H

#include "runtime/core/Method.h"
#include "runtime/extensions/numpy/Array.h"

#include <vector>

namespace precast::runtime::numpy {

/// Those that are not fixed.
std::vector<size_t> getNeededInputs(const Method &method);

/// No name stands for the only input that is needed. NumPy calls unnamed arrays
/// "arr_0", "arr_1" and so on, and those go by position among the needed ones.
Result<size_t> findInput(const Method &method, std::string_view name);

/// One array for each input, in order, with the input's name and type. That of
/// a fixed input may have no data. Shapes are not looked at.
Result<std::vector<Array>> matchInputs(std::vector<Array> arrays,
                                       const Method &method);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_MATCHING_H
