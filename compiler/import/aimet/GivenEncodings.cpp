#include "compiler/import/aimet/GivenEncodings.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Quantization.h"

namespace mlir::precast::aimet {

using namespace graph;

static bool transposesWeights(const onnx::NodeProto &gemm) {
  return llvm::any_of(gemm.attributes, [](const onnx::AttributeProto &each) {
    return each.name == "transB" && each.intValue != 0;
  });
}

void GivenEncodings::survey(const onnx::GraphProto &graph) {
  for (const onnx::ValueInfoProto &input : graph.inputs)
    axes.try_emplace(input.name);
  for (const onnx::TensorProto &tensor : graph.initializers)
    axes.try_emplace(tensor.name);
  for (const onnx::SparseTensorProto &tensor : graph.sparseInitializers)
    axes.try_emplace(tensor.values.name);
  // Backwards, so that a layer's axes pass up through a transpose.
  for (const onnx::NodeProto &node : llvm::reverse(graph.nodes)) {
    for (StringRef name : node.outputs)
      axes.try_emplace(name);
    for (const onnx::AttributeProto &attribute : node.attributes)
      if (attribute.graph)
        survey(*attribute.graph);
    if (node.inputs.size() == 1 && node.outputs.size() == 1 &&
        (node.opType == "Transpose" || node.opType == "Identity")) {
      ChannelAxes after = axes[node.outputs[0]];
      if (node.opType == "Transpose")
        std::swap(after.output, after.input);
      axes[node.inputs[0]] = after;
    } else if (node.inputs.size() < 2) {
      continue;
    } else if (node.opType == "MatMul") {
      axes[node.inputs[1]] = {-1, -2};
    } else if (node.opType == "ConvTranspose" ||
               (node.opType == "Gemm" && !transposesWeights(node))) {
      axes[node.inputs[1]] = {1, 0};
    }
  }
}

FailureOr<GivenEncodings> GivenEncodings::load(StringRef path,
                                               const onnx::GraphProto &graph,
                                               MLIRContext *context) {
  FailureOr<Encodings> encodings = readEncodings(path, context);
  if (failed(encodings))
    return failure();
  GivenEncodings given;
  given.encodings = std::move(*encodings);
  given.survey(graph);
  for (StringRef name : llvm::make_first_range(given.encodings))
    if (!given.axes.contains(name))
      return emitError(UnknownLoc::get(context))
             << path << ": the model has no tensor \"" << name
             << "\"; use the model that was exported with these encodings";
  return given;
}

/// From a list of the blocks' scales or zero points to the form that ONNX gives
/// them. A convolution's are shared by the positions of its window.
static Value arrangeBlocks(Value list, const TensorEncoding &encoding,
                           ArrayRef<int64_t> tensor, int64_t channelAxis,
                           int64_t blockAxis, graph::Builder &builder) {
  Shape full(tensor), grid(tensor.size(), 1);
  full[blockAxis] = llvm::divideCeil(tensor[blockAxis], encoding.blockSize);
  if (encoding.shape) {
    grid = *encoding.shape;
    grid.resize(std::max(grid.size(), tensor.size()), 1);
  } else {
    for (int64_t axis : {channelAxis, blockAxis})
      grid[axis] = full[axis];
    if (tensor.size() == 2 && channelAxis == 1)
      list = builder.transposeMatrices(
          builder.reshape(list, {full[channelAxis], full[blockAxis]}));
  }
  return builder.broadcast(builder.reshape(list, grid), full);
}

Value GivenEncodings::apply(StringRef name, Value value,
                            graph::Builder builder) const {
  auto found = encodings.find(std::string_view(name));
  if (!value || found == encodings.end() || !found->second.storageType)
    return value;
  const TensorEncoding &encoding = found->second;
  Location loc = builder.getLoc();
  ScopedDiagnosticHandler explain(loc.getContext(), [&](Diagnostic &error) {
    error << ", in the encoding of \"" << name.str() << '"';
    return failure();
  });
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || !isa<FloatType>(type.getElementType()))
    return emitError(loc) << "expected a tensor of floats", nullptr;

  int64_t count = encoding.scales.size();
  ChannelAxes channels = axes.lookup(name);
  QuantizationParameters parameters{
      builder.constant(encoding.scales, count),
      builder.indices(encoding.zeroPoints, count),
      encoding.axis.value_or(encoding.blockSize ? channels.input
                                                : channels.output),
      encoding.blockSize};
  if (encoding.blockSize > 0 && count > 1) {
    FailureOr<int64_t> blockAxis =
        normalizeAxis(parameters.axis, type.getRank(), loc);
    if (failed(blockAxis))
      return nullptr;
    FailureOr<int64_t> channelAxis =
        normalizeAxis(channels.output, type.getRank(), loc);
    if (failed(channelAxis))
      return nullptr;
    for (Value *part : {&parameters.scale, &parameters.zeroPoint})
      *part = arrangeBlocks(*part, encoding, type.getShape(), *channelAxis,
                            *blockAxis, builder);
    if (!parameters.scale)
      return nullptr;
  }
  // Without zero points, blocks take less room.
  parameters.zeroPoint =
      llvm::all_of(encoding.zeroPoints, std::logical_not<>())
          ? nullptr
          : builder.convert<CastOp>(parameters.zeroPoint, encoding.storageType);
  Value stored =
      buildQuantize(builder, value, parameters, encoding.storageType);
  if (!stored)
    return nullptr;
  return builder.convert<CastOp>(buildDequantize(builder, stored, parameters),
                                 type.getElementType());
}

} // namespace mlir::precast::aimet
