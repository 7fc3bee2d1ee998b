#include "tools/precast-run/Inputs.h"

#include "runtime/extensions/Ports.h"
#include "runtime/extensions/numpy/Matching.h"
#include "runtime/kernels/Cast.h"
#include "tools/precast-run/TensorFiles.h"

#include <algorithm>

namespace precast::run {

using namespace runtime;
using numpy::Array;

Result<Arrays> readInputs(const std::string &path, const Method &method) {
  Result<Arrays> found = readTensorFile(path);
  if (!found.ok())
    return found;
  Result<Arrays> matched = numpy::matchInputs(std::move(*found), method);
  if (!matched.ok())
    return matched.status().withContext("{}", path.c_str());
  return matched;
}

/// Inputs that share a symbol get one value for it: its greatest.
static Result<Array> generateScalar(const PortInfo &port) {
  if (port.isFixed)
    return Array();
  // A symbol under the input's own name only bounds it.
  bool isExtent =
      !port.values.symbol.empty() && port.values.symbol != port.name;
  int64_t value = isExtent ? port.values.max
                           : std::max(port.values.min,
                                      std::min<int64_t>(1, port.values.max));
  Result<Array> array =
      Array::allocate(std::string(port.name), getScalarType(port.kind), {});
  if (array.ok())
    kernels::fillWithCast(array->tensor, ElementType::I64, &value);
  return array;
}

Result<Arrays> generateInputs(Session &session, const Method &method,
                              std::optional<PreparedInputs> &owner) {
  InputOptions options;
  options.fill = InputFill::Random;
  // The session's limit on RAM has counted these.
  options.maxInputs = options.maxBytes = SIZE_MAX;
  Result<PreparedInputs> prepared =
      PreparedInputs::create(session, method, options);
  if (!prepared.ok())
    return prepared.status();
  owner = std::move(*prepared);

  Arrays arrays;
  for (size_t index = 0; index < method.getInputCount(); ++index) {
    PortInfo port = method.getInput(index);
    Result<Array> array =
        port.kind == ValueKind::Tensor
            ? Array{std::string(port.name), owner->getTensors()[index], {}}
            : generateScalar(port);
    if (!array.ok())
      return array.status();
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

Result<int64_t> countEntries(const Arrays &arrays) {
  auto isGiven = [](const Array &array) {
    return array.tensor.data != nullptr;
  };
  auto given = std::find_if(arrays.begin(), arrays.end(), isGiven);
  if (given == arrays.end())
    return Status(StatusCode::InvalidArgument,
                  "--stacked needs a method with inputs");
  const Array &first = *given;
  for (const Array &array : arrays) {
    if (!isGiven(array))
      continue;
    if (array.tensor.rank == 0 || array.tensor.extents[0] == 0)
      return Status(StatusCode::InvalidArgument,
                    "input \"{}\" has no entries along a leading axis: its "
                    "shape is {}",
                    array.name.c_str(), array.tensor.getShape());
    if (array.tensor.extents[0] != first.tensor.extents[0])
      return Status(StatusCode::InvalidArgument,
                    "input \"{}\" has {} entries, but \"{}\" has {}",
                    array.name.c_str(), array.tensor.extents[0],
                    first.name.c_str(), first.tensor.extents[0]);
  }
  return first.tensor.extents[0];
}

static Tensor getEntry(const Array &array, int64_t entry) {
  Tensor tensor = array.tensor;
  --tensor.rank;
  std::copy_n(array.tensor.extents + 1, tensor.rank, tensor.extents);
  tensor.data = array.storage.data() + entry * getByteSize(tensor);
  return tensor;
}

Result<std::vector<Value>> getValues(const Method &method, const Arrays &arrays,
                                     std::optional<int64_t> entry) {
  std::vector<Value> values;
  for (size_t index = 0; index < arrays.size(); ++index) {
    const Array &array = arrays[index];
    Result<Value> value = toInputValue(
        method.getInput(index),
        entry && array.tensor.data ? getEntry(array, *entry) : array.tensor);
    if (!value.ok())
      return value.status();
    values.push_back(*value);
  }
  return values;
}

} // namespace precast::run
