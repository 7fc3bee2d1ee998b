#include "compiler/import/aimet/EncodingsFile.h"

#include "compiler/support/Json.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::precast::aimet {

namespace json = llvm::json;

namespace {
/// A number, or nested lists of them.
struct Numbers {
  graph::Shape shape;
  std::vector<double> values;
};

/// Reads one tensor's entry, and says in one error where it is wrong.
class EntryReader {
public:
  EntryReader(const json::Object &entry, std::string place, Location loc)
      : entry(entry), place(std::move(place)), loc(loc) {}

  FailureOr<TensorEncoding> readVersion1();
  FailureOr<TensorEncoding> readVersion2();

private:
  InFlightDiagnostic fail() const { return emitError(loc) << place << ": "; }
  FailureOr<Numbers> getNumbers(const json::Object &object, StringRef key);
  FailureOr<int64_t> getInteger(const json::Object &object, StringRef key,
                                int64_t min);
  FailureOr<Numbers> scaleBlocks(Numbers blocks, ArrayRef<double> channels,
                                 int64_t channelAxis);
  FailureOr<Numbers> getScalesOfVersion2(int64_t blockAxis);
  LogicalResult complete(TensorEncoding &encoding, int64_t bits, bool isSigned,
                         ArrayRef<double> scales, ArrayRef<double> zeroPoints);

  const json::Object &entry;
  std::string place;
  Location loc;
};
} // namespace

static bool flatten(const json::Value &value, ArrayRef<int64_t> shape,
                    std::vector<double> &values) {
  if (shape.empty()) {
    std::optional<double> number = value.getAsNumber();
    values.push_back(number.value_or(0));
    return number.has_value();
  }
  const json::Array *list = value.getAsArray();
  return list && static_cast<int64_t>(list->size()) == shape.front() &&
         llvm::all_of(*list, [&](const json::Value &element) {
           return flatten(element, shape.drop_front(), values);
         });
}

FailureOr<Numbers> EntryReader::getNumbers(const json::Object &object,
                                           StringRef key) {
  Numbers numbers;
  const json::Value *value = object.get(key);
  for (const json::Array *list = value ? value->getAsArray() : nullptr;
       list && !list->empty(); list = list->front().getAsArray())
    numbers.shape.push_back(list->size());
  if (!value || !flatten(*value, numbers.shape, numbers.values))
    return fail() << key << " must be a number, or even lists of numbers";
  return numbers;
}

FailureOr<int64_t> EntryReader::getInteger(const json::Object &object,
                                           StringRef key, int64_t min) {
  std::optional<int64_t> number = object.getInteger(key);
  if (!number || *number < min || *number > INT32_MAX)
    return fail() << key << " must be an integer from " << min << " to "
                  << INT32_MAX;
  return *number;
}

/// Two-level scales, or LPBQ: each block's integer times its channel's float.
FailureOr<Numbers> EntryReader::scaleBlocks(Numbers blocks,
                                            ArrayRef<double> channels,
                                            int64_t channelAxis) {
  int64_t stride = 1;
  if (channels.size() > 1) {
    int64_t rank = blocks.shape.size();
    channelAxis += channelAxis < 0 ? rank : 0;
    if (channelAxis < 0 || channelAxis >= rank ||
        blocks.shape[channelAxis] != static_cast<int64_t>(channels.size()))
      return fail() << "the scales of the blocks do not divide among the "
                    << channels.size() << " channels";
    stride =
        llvm::product_of(ArrayRef(blocks.shape).drop_front(channelAxis + 1));
  }
  for (auto [index, scale] : llvm::enumerate(blocks.values))
    scale *= channels[index / stride % channels.size()];
  return blocks;
}

LogicalResult EntryReader::complete(TensorEncoding &encoding, int64_t bits,
                                    bool isSigned, ArrayRef<double> scales,
                                    ArrayRef<double> zeroPoints) {
  if (!llvm::is_contained({4, 8, 16}, bits) && (bits != 32 || !isSigned))
    return fail() << "integers must have 4, 8 or 16 bits, or 32 and a sign, "
                  << "not " << bits;
  encoding.storageType = IntegerType::get(loc.getContext(), bits,
                                          isSigned ? IntegerType::Signless
                                                   : IntegerType::Unsigned);
  for (double scale : scales) {
    if (scale < std::numeric_limits<float>::min() ||
        scale > std::numeric_limits<float>::max())
      return fail() << "a scale must be a positive float32, found " << scale;
    encoding.scales.push_back(static_cast<float>(scale));
  }
  if (zeroPoints.size() != 1 && zeroPoints.size() != scales.size())
    return fail() << "there are " << scales.size() << " scale(s), but "
                  << zeroPoints.size() << " zero points";
  double count = std::exp2(bits), min = isSigned ? -count / 2 : 0;
  for (double zeroPoint : zeroPoints) {
    if (zeroPoint != std::trunc(zeroPoint) || zeroPoint < min ||
        zeroPoint >= min + count)
      return fail() << "the zero point " << zeroPoint << " is not a value of "
                    << encoding.storageType;
    encoding.zeroPoints.push_back(static_cast<int64_t>(zeroPoint));
  }
  encoding.zeroPoints.resize(scales.size(), encoding.zeroPoints.front());
  return success();
}

FailureOr<TensorEncoding> EntryReader::readVersion1() {
  TensorEncoding encoding;
  FailureOr<int64_t> bits = getInteger(entry, "bw", 1);
  if (failed(bits))
    return failure();
  StringRef kind = entry.getString("enc_type").value_or("");
  std::optional<StringRef> type = entry.getString("dtype");
  if (type == "FLOAT" && *bits >= 16)
    return encoding;
  if (type != "INT")
    return fail() << "dtype must be INT, or FLOAT with at least 16 bits";
  if (!llvm::is_contained<StringRef>(
          {"PER_TENSOR", "PER_CHANNEL", "PER_BLOCK", "LPBQ"}, kind))
    return fail()
           << "enc_type must be PER_TENSOR, PER_CHANNEL, PER_BLOCK or LPBQ";
  if (entry.get("zero_point_shift"))
    return fail() << "zero_point_shift is not supported";

  FailureOr<Numbers> scales = getNumbers(entry, "scale");
  if (failed(scales))
    return failure();
  FailureOr<Numbers> offsets = getNumbers(entry, "offset");
  if (failed(offsets))
    return failure();
  if (kind == "PER_TENSOR" && scales->values.size() > 1)
    return fail() << "PER_TENSOR takes one scale";
  // An offset is added to unsigned values, even in a symmetric encoding.
  bool isSigned = llvm::all_of(offsets->values, [&](double offset) {
    return offset == -std::exp2(*bits - 1);
  });
  SmallVector<double> zeroPoints = {0};
  if (!isSigned)
    zeroPoints = llvm::map_to_vector(offsets->values, std::negate<>());

  if (kind == "PER_BLOCK" || kind == "LPBQ") {
    FailureOr<int64_t> size = getInteger(entry, "block_size", 1);
    if (failed(size))
      return failure();
    encoding.blockSize = *size;
  }
  if (kind == "LPBQ") {
    if (!isSigned)
      return fail() << "LPBQ must be symmetric";
    bits = getInteger(entry, "compressed_bw", 1);
    if (failed(bits))
      return failure();
    FailureOr<Numbers> blocks = getNumbers(entry, "per_block_int_scale");
    if (failed(blocks))
      return failure();
    int64_t channels = scales->values.size(), count = blocks->values.size();
    blocks->shape = {count % channels == 0 ? channels : 0, count / channels};
    scales = scaleBlocks(*blocks, scales->values, 0);
  }
  if (failed(scales) ||
      failed(complete(encoding, *bits, isSigned, scales->values, zeroPoints)))
    return failure();
  return encoding;
}

FailureOr<Numbers> EntryReader::getScalesOfVersion2(int64_t blockAxis) {
  const json::Object *nested = entry.getObject("y_scale");
  if (!nested && !entry.get("per_block_int_scale"))
    return getNumbers(entry, "y_scale");
  if (nested && (nested->get("x_zero_point") || nested->get("block_size")))
    return fail() << "a quantized y_scale may have no x_zero_point or "
                     "block_size";
  FailureOr<Numbers> blocks = nested ? getNumbers(*nested, "x")
                                     : getNumbers(entry, "per_block_int_scale");
  if (failed(blocks))
    return failure();
  FailureOr<Numbers> channels =
      nested ? getNumbers(*nested, "x_scale")
             : getNumbers(entry, "per_channel_float_scale");
  if (failed(channels))
    return failure();
  // Weights have their channels on two neighbouring axes, one of them blocked.
  int64_t channelAxis = blockAxis < 0 ? -3 - blockAxis : 1 - blockAxis;
  if (channels->shape.size() > 1)
    channelAxis = llvm::max_element(channels->shape) - channels->shape.begin();
  if (nested)
    channelAxis = nested->getInteger("axis").value_or(channelAxis);
  return scaleBlocks(*blocks, channels->values, channelAxis);
}

FailureOr<TensorEncoding> EntryReader::readVersion2() {
  TensorEncoding encoding;
  StringRef type = entry.getString("output_dtype").value_or("");
  if (llvm::is_contained<StringRef>({"float16", "bfloat16", "float32"}, type))
    return encoding;
  bool isSigned = !type.consume_front("u");
  int64_t bits = 0;
  if (!type.consume_front("int") || type.getAsInteger(10, bits))
    return fail() << "output_dtype must be an integer type, such as uint8";

  auto has = [&](StringRef key) {
    return entry.get(key) && !entry.get(key)->getAsNull();
  };
  FailureOr<int64_t> axis = has("axis") ? getInteger(entry, "axis", -8) : 0;
  if (failed(axis))
    return failure();
  FailureOr<int64_t> size =
      has("block_size") ? getInteger(entry, "block_size", 0) : 0;
  if (failed(size))
    return failure();
  FailureOr<Numbers> scales = getScalesOfVersion2(*axis);
  if (failed(scales))
    return failure();
  if (scales->values.size() > 1 && !has("axis"))
    return fail() << "several scales need an axis";
  FailureOr<Numbers> zeroPoints = has("y_zero_point")
                                      ? getNumbers(entry, "y_zero_point")
                                      : Numbers{{}, {0}};
  if (failed(zeroPoints) ||
      failed(complete(encoding, bits, isSigned, scales->values,
                      zeroPoints->values)))
    return failure();
  encoding.axis.emplace(*axis);
  encoding.shape = scales->shape;
  encoding.blockSize = *size;
  return encoding;
}

static LogicalResult readList(const json::Object &root, StringRef key,
                              bool isVersion1, StringRef path, Location loc,
                              Encodings &encodings) {
  const json::Array *list = root.getArray(key);
  if (!list)
    return emitError(loc) << path << ": " << key << " must be a list";
  for (const json::Value &value : *list) {
    const json::Object *entry = value.getAsObject();
    StringRef name = entry ? entry->getString("name").value_or("") : "";
    if (name.empty())
      return emitError(loc)
             << path << ": each of " << key << " must be an object with a name";
    std::string place = (path + ": tensor \"" + name + "\"").str();
    EntryReader reader(*entry, place, loc);
    FailureOr<TensorEncoding> encoding =
        isVersion1 ? reader.readVersion1() : reader.readVersion2();
    if (failed(encoding))
      return failure();
    if (!encodings.try_emplace(name.str(), std::move(*encoding)).second)
      return emitError(loc) << place << " is listed twice";
  }
  return success();
}

FailureOr<Encodings> readEncodings(StringRef path, MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  FailureOr<json::Value> parsed = readJsonFile(path, loc);
  if (failed(parsed))
    return failure();
  const json::Object *root = parsed->getAsObject();
  StringRef version = root ? root->getString("version").value_or("") : "";
  bool isVersion1 = version.starts_with("1.");
  if (!isVersion1 && !version.starts_with("2."))
    return emitError(loc) << path << " does not hold AIMET's encodings of "
                          << "version 1 or 2; export them as 2.0.0";

  Encodings encodings;
  SmallVector<StringRef> keys = {"activation_encodings", "param_encodings"};
  if (!isVersion1)
    keys = {"encodings"};
  for (StringRef key : keys)
    if (failed(readList(*root, key, isVersion1, path, loc, encodings)))
      return failure();
  return encodings;
}

} // namespace mlir::precast::aimet
