#include "compiler/import/onnx/TensorLoader.h"

#include "compiler/import/onnx/ExternalPaths.h"
#include "compiler/import/onnx/Types.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::onnx {

static_assert(llvm::endianness::native == llvm::endianness::little,
              "ONNX's little-endian data is used in place");

namespace {
struct ExternalRange {
  StringRef location;
  uint64_t offset = 0;
  std::optional<uint64_t> length;
};
} // namespace

static FailureOr<ExternalRange> parseExternalRange(const TensorProto &tensor,
                                                   ErrorEmitter emitError) {
  ExternalRange range;
  for (const StringPairProto &entry : tensor.externalData) {
    StringRef key = entry.key, value = entry.value;
    if (key == "location")
      range.location = value;
    if ((key == "offset" && value.getAsInteger(10, range.offset)) ||
        (key == "length" && value.getAsInteger(10, range.length.emplace())))
      return emitError() << "expected a number as the " << key
                         << " of its external data, found \"" << value << '"';
  }
  if (range.location.empty())
    return emitError() << "its external data has no location";
  return range;
}

static LogicalResult checkSize(RankedTensorType type, uint64_t size,
                               ErrorEmitter emitError) {
  uint64_t expected = graph::getByteSize(type);
  if (size == expected)
    return success();
  return emitError() << "expected " << expected << " bytes for "
                     << describeType(type) << ", found " << size;
}

TensorLoader::TensorLoader(StringRef modelPath, MappedFile modelFile,
                           const ImportOptions &options)
    : options(options), modelPath(modelPath), modelFile(std::move(modelFile)) {}

TypedAttr TensorLoader::load(const TensorProto &tensor, Location loc) {
  TypedAttr &constant = loaded[&tensor];
  if (constant)
    return constant;
  auto emitTensorError = [&] {
    InFlightDiagnostic error = emitError(loc);
    if (!tensor.name.empty())
      error << "tensor \"" << Twine(tensor.name) << "\": ";
    return error;
  };
  if (RankedTensorType type = importTensorType(
          tensor.dataType, tensor.dims, loc.getContext(), emitTensorError))
    constant = tensor.isExternal ? loadExternal(tensor, type, emitTensorError)
                                 : loadEmbedded(tensor, type, emitTensorError);
  return constant;
}

TypedAttr TensorLoader::loadEmbedded(const TensorProto &tensor,
                                     RankedTensorType type,
                                     ErrorEmitter emitError) {
  Type elementType = type.getElementType();
  ArrayRef<std::string_view> runs;
  if (tensor.rawData)
    runs = *tensor.rawData;
  else if (elementType.isF32())
    runs = tensor.floatData;
  else if (elementType.isF64())
    runs = tensor.doubleData;

  if (runs.size() == 1) {
    if (failed(checkSize(type, runs.front().size(), emitError)))
      return nullptr;
    return modelFile.getConstant(type, runs.front(), tensor.name);
  }

  SmallVector<char> bytes;
  for (std::string_view run : runs)
    llvm::append_range(bytes, run);
  // Every other type has its bits in an integer's low end: 16-bit floats too,
  // and pairs of 4-bit elements.
  if (!elementType.isF32() && !elementType.isF64()) {
    size_t width = graph::getElementBytes(elementType);
    for (const int64_t &value : tensor.integerData)
      llvm::append_range(
          bytes, ArrayRef(reinterpret_cast<const char *>(&value), width));
  }
  if (failed(checkSize(type, bytes.size(), emitError)))
    return nullptr;
  return graph::copyToAttr(type, bytes);
}

TypedAttr TensorLoader::loadExternal(const TensorProto &tensor,
                                     RankedTensorType type,
                                     ErrorEmitter emitError) {
  FailureOr<ExternalRange> range = parseExternalRange(tensor, emitError);
  if (failed(range) ||
      (range->length && failed(checkSize(type, *range->length, emitError))))
    return nullptr;
  FailureOr<MappedFile> file = openExternal(range->location, emitError);
  if (failed(file))
    return nullptr;

  StringRef bytes = file->getBytes();
  uint64_t size = graph::getByteSize(type);
  if (range->offset > bytes.size() || size > bytes.size() - range->offset) {
    emitError() << "expected " << size << " bytes at offset " << range->offset
                << " of \"" << range->location << "\", which has only "
                << bytes.size() << " bytes";
    return nullptr;
  }
  return file->getConstant(type, bytes.substr(range->offset, size),
                           tensor.name);
}

FailureOr<MappedFile> TensorLoader::openExternal(StringRef location,
                                                 ErrorEmitter emitError) {
  if (auto found = externalFiles.find(location); found != externalFiles.end())
    return found->second;
  FailureOr<std::string> path =
      locateExternalData(modelPath, location, emitError);
  if (failed(path))
    return failure();
  if (options.onExternalFile)
    options.onExternalFile(*path);
  FailureOr<MappedFile> file = MappedFile::open(*path, emitError);
  if (succeeded(file))
    externalFiles.try_emplace(location, *file);
  return file;
}

} // namespace mlir::precast::onnx
