#include "compiler/export/ExportAimet.h"

#include "compiler/export/AimetGraph.h"
#include "compiler/export/Operators.h"
#include "compiler/support/Json.h"
#include "compiler/support/PendingFile.h"

namespace mlir::precast {

namespace json = llvm::json;

std::string getAimetEncodingsPath(StringRef path) {
  path.consume_back_insensitive(".onnx");
  return (path + ".encodings").str();
}

template <typename T>
static json::Value nest(ArrayRef<T> values, ArrayRef<int64_t> shape) {
  if (shape.empty())
    return values.front();
  json::Array rows;
  size_t size = llvm::product_of(shape.drop_front());
  for (int64_t row : llvm::seq(shape.front()))
    rows.push_back(nest(values.slice(row * size, size), shape.drop_front()));
  return rows;
}

static json::Object toJson(StringRef name,
                           const aimet::TensorEncoding &encoding) {
  auto type = cast<IntegerType>(encoding.storageType);
  json::Object entry{
      {"name", toJsonText(name)},
      {"output_dtype",
       (type.isUnsigned() ? "uint" : "int") + std::to_string(type.getWidth())},
      {"y_scale", nest<float>(encoding.scales, *encoding.shape)}};
  if (llvm::any_of(encoding.zeroPoints, [](int64_t each) { return each != 0; }))
    entry["y_zero_point"] = nest<int64_t>(encoding.zeroPoints, *encoding.shape);
  if (encoding.axis)
    entry["axis"] = *encoding.axis;
  if (encoding.blockSize > 0)
    entry["block_size"] = encoding.blockSize;
  return entry;
}

/// A tensor to a line.
static void writeEncodings(const aimet::Encodings &encodings,
                           raw_ostream &stream) {
  stream << "{\"version\": \"2.0.0\", \"encodings\": [\n";
  llvm::interleave(
      encodings, stream,
      [&](const auto &each) {
        stream << json::Value(toJson(each.first, each.second));
      },
      ",\n");
  stream << "\n]}\n";
}

LogicalResult exportAimet(ModuleOp module, const std::string &path) {
  Location loc = UnknownLoc::get(module.getContext());
  func::FuncOp method = findMethodToExport(module);
  AimetGraph onnx;
  if (!method || failed(addMethod(method, onnx)))
    return failure();
  if (Value weights = onnx.getInexpressible())
    return emitError(weights.getLoc())
           << "AIMET's encodings cannot describe the blocks of these weights";
  FailureOr<std::string> bytes = onnx.serialize(loc);
  PendingFile model(path, module.getContext());
  PendingFile encodings(getAimetEncodingsPath(path), module.getContext());
  if (failed(bytes) || failed(model.open()) || failed(encodings.open()))
    return failure();
  model.getStream() << *bytes;
  writeEncodings(onnx.getEncodings(), encodings.getStream());
  return success(succeeded(model.close()) && succeeded(encodings.close()) &&
                 succeeded(model.move()) && succeeded(encodings.move()));
}

} // namespace mlir::precast
