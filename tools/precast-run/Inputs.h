// From arrays to the inputs of a method. The arrays are in the order of its
// ports, and one of rank 0 stands for a scalar. That of a fixed input may
// have no data.

#ifndef PRECAST_TOOLS_PRECAST_RUN_INPUTS_H
#define PRECAST_TOOLS_PRECAST_RUN_INPUTS_H

#include "runtime/extensions/PreparedInputs.h"
#include "runtime/extensions/numpy/Array.h"

#include <vector>

namespace precast::run {

using runtime::Method;
using runtime::Result;
using Arrays = std::vector<runtime::numpy::Array>;

/// The type of the array that holds a scalar.
inline runtime::ElementType getScalarType(runtime::ValueKind kind) {
  if (kind == runtime::ValueKind::Bool)
    return runtime::ElementType::Bool;
  return kind == runtime::ValueKind::Float ? runtime::ElementType::F64
                                           : runtime::ElementType::I64;
}

/// Gives the file's arrays the order and the types of the ports.
Result<Arrays> readInputs(const std::string &path, const Method &method);

/// Seeded values at the greatest shapes. The tensors' data is left in `owner`.
Result<Arrays> generateInputs(runtime::Session &session, const Method &method,
                              std::optional<runtime::PreparedInputs> &owner);

/// The leading extent, which stacked arrays must share.
Result<int64_t> countEntries(const Arrays &arrays);

/// Views of the arrays, or of one entry of each if they are stacked.
Result<std::vector<runtime::Value>> getValues(const Method &method,
                                              const Arrays &arrays,
                                              std::optional<int64_t> entry);

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_INPUTS_H
