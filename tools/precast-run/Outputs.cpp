#include "tools/precast-run/Outputs.h"

#include "runtime/kernels/Cast.h"
#include "tools/precast-run/Json.h"
#include "tools/precast-run/Printing.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace precast::run {

using namespace runtime;
using numpy::Array;

/// Points into `value`. A bool is the first byte of its little-endian integer.
static Tensor viewAsTensor(Value &value) {
  if (value.kind == ValueKind::Tensor)
    return value.tensor;
  Tensor tensor;
  tensor.type = getScalarType(value.kind);
  tensor.data = &value.integer;
  if (value.kind == ValueKind::Float)
    tensor.data = &value.real;
  return tensor;
}

Status OutputCollector::startArray(const Tensor &first) {
  std::vector<int64_t> shape(first.extents, first.extents + first.rank);
  std::string name(method.getOutput(arrays.size()).name);
  if (entryCount && !kernels::isWholeByte(first.type))
    return Status(StatusCode::Unsupported,
                  "output \"{}\" cannot be stacked: {} is packed", name.c_str(),
                  getInfo(first.type).name);
  if (entryCount)
    shape.insert(shape.begin(), *entryCount);
  Result<Array> array = Array::allocate(std::move(name), first.type, shape);
  if (array.ok())
    arrays.push_back(std::move(*array));
  return array.status();
}

Status OutputCollector::add(const std::vector<Value> &outputs) {
  for (size_t index = 0; index < outputs.size(); ++index) {
    Value value = outputs[index];
    Tensor tensor = viewAsTensor(value);
    if (entry == 0)
      PRECAST_RETURN_IF_ERROR(startArray(tensor));
    Array &array = arrays[index];
    Span<const int64_t> shape =
        array.tensor.getShape().slice(entryCount ? 1 : 0, tensor.rank);
    if (!std::equal(shape.begin(), shape.end(), tensor.extents))
      return Status(StatusCode::InvalidArgument,
                    "output \"{}\" cannot be stacked: its shape went from {} "
                    "to {}",
                    array.name.c_str(), shape, tensor.getShape());
    size_t bytes = getByteSize(tensor);
    std::copy_n(static_cast<const uint8_t *>(tensor.data), bytes,
                array.storage.data() + entry * bytes);
  }
  ++entry;
  return {};
}

namespace {
struct Statistics {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  double mean = 0;
};
} // namespace

/// Nothing for an array that is empty or packed.
static std::optional<Statistics> measure(const Array &array) {
  const Tensor &tensor = array.tensor;
  int64_t count = getElementCount(tensor);
  if (count == 0 || !kernels::isWholeByte(tensor.type))
    return std::nullopt;
  Statistics statistics;
  for (int64_t index = 0; index < count; ++index) {
    double value = 0;
    kernels::castElements(tensor.type,
                          array.storage.data() +
                              index * getElementBytes(tensor.type),
                          ElementType::F64, &value, 1);
    statistics.min = kernels::getMinimum(statistics.min, value);
    statistics.max = kernels::getMaximum(statistics.max, value);
    statistics.mean += value;
  }
  statistics.mean /= static_cast<double>(count);
  return statistics;
}

static std::string formatShape(const Tensor &tensor) {
  std::vector<std::string> extents;
  for (int64_t extent : tensor.getShape())
    extents.push_back(std::to_string(extent));
  return json::formatArray(extents);
}

std::string summarizeAsText(const Array &array) {
  std::ostringstream text;
  text << makePrintable(array.name) << ": " << getInfo(array.tensor.type).name
       << ' ' << formatShape(array.tensor);
  std::optional<Statistics> statistics = measure(array);
  if (statistics && getElementCount(array.tensor) == 1)
    text << " = " << statistics->mean;
  else if (statistics)
    text << ", min " << statistics->min << ", max " << statistics->max
         << ", mean " << statistics->mean;
  return text.str();
}

std::string summarizeAsJson(const Array &array) {
  json::Members members = {
      {"name", json::formatString(array.name)},
      {"type", json::formatString(getInfo(array.tensor.type).name)},
      {"shape", formatShape(array.tensor)}};
  if (std::optional<Statistics> statistics = measure(array)) {
    members.emplace_back("min", json::formatNumber(statistics->min));
    members.emplace_back("max", json::formatNumber(statistics->max));
    members.emplace_back("mean", json::formatNumber(statistics->mean));
  }
  return json::formatObject(members);
}

} // namespace precast::run
