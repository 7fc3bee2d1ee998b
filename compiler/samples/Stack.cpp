#include "compiler/samples/Inputs.h"
#include "compiler/samples/Labels.h"

namespace mlir::precast::samples {

namespace {
/// How the first axis of an array divides into samples.
struct Division {
  int64_t samples;
  /// For each sample; 0 if the whole array is one.
  int64_t rows;
  /// That axis is not the input's own batch axis.
  bool isExtraAxis;
};

struct Column {
  Result<Array> read(size_t index) const {
    if (division.rows == 0)
      return stored.readAll();
    Result<Array> array = stored.readRows(index * division.rows, division.rows);
    if (array.ok() && division.isExtraAxis) {
      runtime::Tensor &tensor = array->tensor;
      std::rotate(tensor.extents, tensor.extents + 1,
                  tensor.extents + tensor.rank);
      tensor.extents[--tensor.rank] = 0;
    }
    return array;
  }

  StoredArray stored;
  Division division;
};

class Stack : public Source {
public:
  Stack(std::string path, std::vector<Column> columns, size_t count)
      : path(std::move(path)), columns(std::move(columns)), count(count) {}

  size_t size() const override { return count; }

  std::string describe(size_t index) const override {
    return count == 1 ? path : path + "[" + std::to_string(index) + "]";
  }

  Result<std::vector<Array>> read(size_t index, const Method &) const override {
    std::vector<Array> arrays;
    for (const Column &column : columns) {
      Result<Array> array = column.read(index);
      if (!array.ok())
        return array.status().withContext("{}", describe(index).c_str());
      arrays.push_back(std::move(*array));
    }
    return arrays;
  }

private:
  std::string path;
  std::vector<Column> columns;
  size_t count;
};
} // namespace

static Result<Division> divide(const StoredArray &array, const Method &method) {
  Result<size_t> input = findInput(method, array.getName());
  if (!input.ok())
    return input.status();
  PortInfo port = method.getInput(*input);
  ArrayRef<int64_t> shape = toArrayRef(array.getShape());
  ArrayRef<int64_t> wanted = toArrayRef(port.tensor.getShape());
  if (isOneSample(shape, port))
    return Division{1, 0, false};
  if (!shape.empty() && isOneSample(shape.drop_front(), port))
    return Division{shape[0], 1, true};
  if (shape.empty() || wanted.empty() || wanted[0] == 0 ||
      shape.drop_front() != wanted.drop_front())
    return invalid(
        "input \"{}\" must have shape {}, or be a stack of that, found {}",
        port.name, port.tensor.getShape(), array.getShape());
  if (shape[0] % wanted[0] != 0)
    return invalid(
        "input \"{}\" takes batches of {}, which {} rows do not fill",
        port.name, wanted[0], shape[0]);
  return Division{shape[0] / wanted[0], wanted[0], false};
}

OpenedSource openStack(const std::string &path, const Method &method,
                       Location loc) {
  Result<std::vector<StoredArray>> arrays =
      openWithoutLabels(path, method, loc);
  if (!arrays.ok())
    return arrays.status();
  std::vector<Column> columns;
  int64_t count = 1;
  for (StoredArray &array : *arrays) {
    Result<Division> division = divide(array, method);
    if (!division.ok())
      return division.status().withContext("{}", path.c_str());
    if (!columns.empty() && division->samples != count)
      return invalid("{}: \"{}\" holds {} sample(s), but \"{}\" holds {}",
                     path.c_str(), columns.front().stored.getName().c_str(),
                     count, array.getName().c_str(), division->samples);
    count = division->samples;
    columns.push_back({std::move(array), *division});
  }
  return {std::make_unique<Stack>(path, std::move(columns), count)};
}

} // namespace mlir::precast::samples
