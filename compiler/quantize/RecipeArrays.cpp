#include "compiler/quantize/RecipeArrays.h"

#include "dialects/graph/Constants.h"
#include "runtime/core/Sizes.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "runtime/extensions/numpy/StoredArray.h"
#include "llvm/Support/xxhash.h"

namespace mlir::precast {

using namespace graph;
using runtime::ElementType;
using runtime::numpy::Array;

static constexpr StringLiteral kId = "id";

template <typename T>
static ArrayRef<uint8_t> getBytes(ArrayRef<T> values) {
  return {reinterpret_cast<const uint8_t *>(values.data()),
          values.size() * sizeof(T)};
}

/// Of the weights and the bias as the model has them.
static FailureOr<uint64_t> hashLayer(Layer layer) {
  SmallVector<uint64_t> hashes;
  for (Value constant : layer.getOp()->getOperands().drop_front()) {
    FailureOr<uint64_t> hash = hashConstant(constant);
    if (failed(hash))
      return failure();
    hashes.push_back(*hash);
  }
  return llvm::xxh3_64bits(getBytes(ArrayRef(hashes)));
}

FailureOr<uint64_t> saveLayers(const Recipe &recipe, const NodeNames &names,
                               const std::string &path, Location loc) {
  std::vector<Array> arrays;
  SmallVector<uint64_t> hashes;
  runtime::Status status;
  auto add = [&](const Twine &name, ElementType type, ArrayRef<int64_t> shape,
                 ArrayRef<uint8_t> bytes) {
    runtime::Result<Array> array = Array::allocate(name.str(), type, shape);
    if (!array.ok()) {
      status = array.status();
      return;
    }
    llvm::copy(bytes, array->storage.data());
    arrays.push_back(std::move(*array));
    hashes.push_back(llvm::xxh3_64bits(bytes));
  };
  for (Value value : names.getValues()) {
    auto entry = recipe.layers.find(names.get(value));
    if (entry == recipe.layers.end())
      continue;
    const auto &[name, own] = *entry;
    auto addFloats = [&, name = name](StringRef kind, ArrayRef<float> values) {
      if (!values.empty())
        add(name + kind, ElementType::F32, int64_t(values.size()),
            getBytes(values));
    };
    Layer layer = *Layer::get(value.getDefiningOp());
    FailureOr<uint64_t> hash = hashLayer(layer);
    if (failed(hash))
      return failure();
    add(name + ":source", ElementType::U64, {}, getBytes(ArrayRef(*hash)));
    addFloats(own.dividesInput ? ":smoothing" : ":input_factors",
              own.inputFactors);
    addFloats(":output_factors", own.outputFactors);
    if (!own.rounded)
      continue;
    FailureOr<ConstantData> values = evaluate(own.rounded->values, loc);
    if (failed(values))
      return failure();
    int64_t format[] = {own.rounded->format.bits,
                        own.rounded->format.groupSize};
    add(name + ":format", ElementType::I64, 2, getBytes(ArrayRef(format)));
    add(name + ":weights", ElementType::I8, getShape(layer.getWeights()),
        getBytes(values->getBytes()));
    addFloats(":scales", own.rounded->scales);
    addFloats(":bias_correction", own.rounded->biasCorrection);
  }
  uint64_t id = llvm::xxh3_64bits(getBytes(ArrayRef(hashes)));
  add(kId, ElementType::U64, {}, getBytes(ArrayRef(id)));
  if (status.ok())
    status = runtime::numpy::writeNpz(path, arrays);
  if (!status.ok())
    return emitError(loc) << Twine(status.message());
  return id;
}

bool holdsSavedLayers(const std::string &path) {
  auto arrays = runtime::numpy::StoredArray::open(path);
  return arrays.ok() && !arrays->empty() && arrays->back().getName() == kId &&
         arrays->back().getShape().empty();
}

namespace {
/// Hands out each array once. After an error it reports no other.
class ArrayReader {
public:
  ArrayReader(ArrayRef<Array> arrays, StringRef path, Location loc)
      : path(path), loc(loc) {
    for (const Array &array : arrays)
      unread[array.name] = &array.tensor;
  }

  /// Empty if there is none, or if it is not `count` valid values of `type`.
  template <typename T>
  ArrayRef<T> take(const Twine &name, ElementType type, int64_t count,
                   function_ref<bool(T)> isValid = nullptr) {
    auto entry = unread.find(name.str());
    if (entry == unread.end())
      return {};
    const runtime::Tensor &tensor = *entry->second;
    unread.erase(entry);
    ArrayRef values(static_cast<const T *>(tensor.data), count);
    if (tensor.type != type || runtime::getElementCount(tensor) != count)
      fail("\"" + name + "\" must be " + Twine(count) + " of " +
           runtime::getInfo(type).name);
    else if (isValid && !llvm::all_of(values, isValid))
      fail("\"" + name + "\" has a value that is out of range");
    return hasFailed ? ArrayRef<T>() : values;
  }

  void fail(const Twine &message) {
    if (!std::exchange(hasFailed, true))
      emitError(loc) << path << ": " << message;
  }

  LogicalResult finish() {
    if (!unread.empty())
      fail("no layer of this model takes \"" + unread.begin()->first + "\"");
    return failure(hasFailed);
  }

private:
  std::map<std::string, const runtime::Tensor *> unread;
  StringRef path;
  Location loc;
  bool hasFailed = false;
};
} // namespace

static bool isFinite(float value) { return std::isfinite(value); }
static bool isNormal(float value) { return std::isnormal(value); }
static bool isPositive(float value) { return isNormal(value) && value > 0; }

static std::optional<RoundedWeights> readRounded(ArrayReader &reader,
                                                 StringRef name, Layer layer) {
  ArrayRef<int64_t> given =
      reader.take<int64_t>(name + ":format", ElementType::I64, 2);
  if (given.empty())
    return std::nullopt;
  if ((given[0] != 4 && given[0] != 8) || given[1] < 0)
    return reader.fail("\"" + name + "\" has an unknown format"), std::nullopt;
  WeightFormat format{unsigned(given[0]), given[1]};
  int64_t columns = layer.getColumns();
  int64_t groups =
      format.groupSize ? (layer.getRows() - 1) / format.groupSize + 1 : 1;
  auto fits = [&](int8_t value) {
    return format.bits == 8 ? value >= -127 : llvm::isInt<4>(value);
  };
  Rounding rounding{
      reader.take<int8_t>(name + ":weights", ElementType::I8,
                          layer.getRows() * columns, fits),
      reader.take<float>(name + ":scales", ElementType::F32, groups * columns,
                         format.groupSize ? isNormal : isPositive),
      reader.take<float>(name + ":bias_correction", ElementType::F32, columns,
                         isFinite)};
  if (rounding.values.empty() || rounding.scales.empty())
    return reader.fail("\"" + name + "\" lacks its weights or scales"),
           std::nullopt;
  return RoundedWeights::adopt(std::move(rounding), format,
                               getTensorType(layer.getWeights()));
}

LogicalResult loadLayers(Recipe &recipe, const NodeNames &names,
                         const std::string &path, uint64_t id, Location loc) {
  runtime::Result<std::vector<Array>> arrays = runtime::numpy::readArrays(path);
  if (!arrays.ok())
    return emitError(loc) << Twine(arrays.status().message());
  ArrayReader reader(*arrays, path, loc);
  if (reader.take<uint64_t>(kId, ElementType::U64, 1) != ArrayRef(id))
    reader.fail("these arrays were saved with other encodings");
  for (Value value : names.getValues()) {
    std::optional<Layer> layer = Layer::get(value.getDefiningOp());
    StringRef name = names.get(value);
    if (!layer)
      continue;
    ArrayRef<uint64_t> source =
        reader.take<uint64_t>(name + ":source", ElementType::U64, 1);
    if (source.empty())
      continue;
    FailureOr<uint64_t> hash = hashLayer(*layer);
    if (failed(hash))
      return failure();
    if (source.front() != *hash)
      reader.fail("it was made from other weights than those of \"" + name +
                  "\"; calibrate again");

    auto takeFactors = [&](StringRef kind, int64_t count) {
      return reader.take<float>(name + kind, ElementType::F32, count,
                                isPositive);
    };
    LayerRecipe &own = recipe.layers[name];
    own.inputFactors = takeFactors(":smoothing", layer->getInputChannels());
    own.dividesInput = !own.inputFactors.empty();
    if (!own.dividesInput)
      own.inputFactors =
          takeFactors(":input_factors", layer->getInputChannels());
    own.outputFactors = takeFactors(":output_factors", layer->getColumns());
    own.rounded = readRounded(reader, name, *layer);
  }
  return reader.finish();
}

} // namespace mlir::precast
