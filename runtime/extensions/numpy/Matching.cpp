#include "runtime/extensions/numpy/Matching.h"

#include "runtime/core/Sizes.h"
#include "runtime/extensions/Spelling.h"
#include "runtime/extensions/numpy/Values.h"
#include "runtime/kernels/Cast.h"

namespace precast::runtime::numpy {

using kernels::castElements;
using kernels::isFloat;

std::vector<size_t> getNeededInputs(const Method &method) {
  std::vector<size_t> inputs;
  for (size_t index = 0; index < method.getInputCount(); ++index)
    if (!method.getInput(index).isFixed)
      inputs.push_back(index);
  return inputs;
}

Result<size_t> findInput(const Method &method, std::string_view name) {
  Result<size_t> named = method.findInput(name);
  if (named.ok())
    return named;
  std::vector<size_t> needed = getNeededInputs(method);
  if (name.empty() && needed.size() == 1)
    return needed.front();
  if (name.empty())
    return Status(StatusCode::InvalidArgument,
                  "this is for one input, but the model has {}; use an .npz "
                  "keyed by input name",
                  needed.size());
  Suggestion suggestion(name);
  for (size_t position = 0; position < needed.size(); ++position) {
    if (name == "arr_" + std::to_string(position))
      return needed[position];
    suggestion.consider(method.getInput(needed[position]).name);
  }
  Status error = named.status();
  error.append("{}", suggestion.str().c_str());
  return error;
}

static Status convert(Array &array, const PortInfo &port) {
  ElementType from = array.tensor.type, to = port.tensor.type;
  const ElementTypeInfo &found = getInfo(from), &wanted = getInfo(to);
  // Integers for a float input are mostly pixels that were never normalized,
  // and floats for a quantized one were never quantized.
  if ((isFloat(from) ? port.tensor.isQuantized() : isFloat(to)) ||
      std::min(found.bits, wanted.bits) < 8)
    return Status(StatusCode::InvalidArgument,
                  "input \"{}\" must be {}, found {}", port.name, wanted.name,
                  found.name);
  if (!(isFloat(to) ? staysFinite : convertsExactly)(array.tensor, to))
    return Status(
        StatusCode::InvalidArgument,
        "input \"{}\" must be {}, found {} values that it cannot hold",
        port.name, wanted.name, found.name);
  Result<Array> converted =
      Array::allocate(array.name, to, array.tensor.getShape());
  PRECAST_RETURN_IF_ERROR(converted.status());
  castElements(from, array.tensor.data, to, converted->tensor.data,
               getElementCount(array.tensor));
  array = std::move(*converted);
  return {};
}

static Status reportMissing(const Method &method, size_t missing) {
  Status error(StatusCode::NotFound, "input \"{}\" is missing; the inputs are:",
               method.getInput(missing).name);
  for (size_t index = 0; index < method.getInputCount(); ++index)
    error.append("{} \"{}\"", index == 0 ? "" : ",",
                 method.getInput(index).name);
  return error;
}

Result<std::vector<Array>> matchInputs(std::vector<Array> arrays,
                                       const Method &method) {
  std::vector<Array> ordered(method.getInputCount());
  for (Array &array : arrays) {
    Result<size_t> index = findInput(method, array.name);
    PRECAST_RETURN_IF_ERROR(index.status());
    PortInfo port = method.getInput(*index);
    if (ordered[*index].tensor.data)
      return Status(StatusCode::InvalidArgument, "input \"{}\" is given twice",
                    port.name);
    array.name = port.name;
    if (port.kind == ValueKind::Tensor && array.tensor.type != port.tensor.type)
      PRECAST_RETURN_IF_ERROR(convert(array, port));
    ordered[*index] = std::move(array);
  }
  for (size_t index : getNeededInputs(method))
    if (!ordered[index].tensor.data)
      return reportMissing(method, index);
  return ordered;
}

} // namespace precast::runtime::numpy
