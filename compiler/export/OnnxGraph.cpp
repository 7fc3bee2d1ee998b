#include "compiler/export/OnnxGraph.h"

#include "compiler/import/onnx/Types.h"
#include "compiler/import/onnx/proto/Writer.h"
#include "dialects/graph/Builder.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

using namespace graph;
using Kind = onnx::AttributeKind;

/// Protobuf's limit, less room for the nodes.
static constexpr size_t kMaxWeightBytes = 2'000'000'000;

OnnxGraph::Setting::Setting(std::string_view key, int64_t value) {
  std::tie(name, kind, intValue) = std::tuple(key, Kind::Int, value);
}
OnnxGraph::Setting::Setting(std::string_view key, const APFloat &value) {
  std::tie(name, kind, floatValue) =
      std::tuple(key, Kind::Float, value.convertToFloat());
}
OnnxGraph::Setting::Setting(std::string_view key, ArrayRef<int64_t> values) {
  std::tie(name, kind, ints) = std::tuple(key, Kind::Ints, values.vec());
}
OnnxGraph::Setting::Setting(std::string_view key, StringLiteral value) {
  std::tie(name, kind, string) = std::tuple(key, Kind::String, value);
}

static onnx::ValueInfoProto describe(Value value, StringRef name) {
  onnx::ValueInfoProto info;
  info.name = name;
  info.dataType = onnx::getDataType(getElementType(value));
  info.shape.emplace();
  for (int64_t extent : getShape(value))
    info.shape->push_back({extent, {}});
  return info;
}

void OnnxGraph::addInput(Value value, StringRef name) {
  name = names.insert(name).first->first();
  proto.inputs.push_back(describe(value, name));
  define(value, name, getPlainLayout(value));
}

void OnnxGraph::addOutput(Value value, StringRef name) {
  name = names.insert(name).first->first();
  proto.outputs.push_back(describe(value, name));
  StringRef source = get(value);
  if (source == name)
    return;
  addNode("Identity", source);
  proto.nodes.back().outputs = {name};
  copyEncoding(source, name);
}

void OnnxGraph::begin(Operation *op) { current = op; }

StringRef OnnxGraph::makeName(StringRef kind) {
  auto sources = getSourceNames(current->getLoc());
  std::string name = sources.empty() ? "" : (sources.front() + ":").str();
  name += kind;
  if (!llvm::json::isUTF8(name))
    name = llvm::json::fixUTF8(name);
  std::string unique = name;
  while (names.contains(unique))
    unique = name + std::to_string(++repeats[name]);
  return names.insert(unique).first->first();
}

StringRef OnnxGraph::addNode(StringRef type, ArrayRef<StringRef> inputs,
                             ArrayRef<Setting> settings, int outputCount) {
  onnx::NodeProto &node = proto.nodes.emplace_back();
  node.opType = names.insert(type).first->first();
  node.inputs.assign(inputs.begin(), inputs.end());
  node.attributes.assign(settings.begin(), settings.end());
  for (int index = 0; index < outputCount; ++index)
    node.outputs.push_back(makeName(type));
  node.name = node.outputs.front();
  return node.outputs.back();
}

StringRef OnnxGraph::addInitializer(Value constant) {
  FailureOr<ConstantData> values =
      constant ? evaluate(constant) : FailureOr<ConstantData>();
  if (failed(values)) {
    hasFailed = true;
    return {};
  }
  ArrayRef<char> bytes = data.emplace_back(std::move(*values)).getBytes();
  onnx::TensorProto &tensor = proto.initializers.emplace_back();
  tensor.name = makeName("constant");
  tensor.dataType = onnx::getDataType(getElementType(constant));
  tensor.dims = getShape(constant).vec();
  tensor.rawData.emplace(bytes.data(), bytes.size());
  return tensor.name;
}

StringRef OnnxGraph::addInts(ArrayRef<int64_t> values) {
  OpBuilder ops(current);
  return addInitializer(
      graph::Builder(ops, current->getLoc()).indices(values, values.size()));
}

StringRef OnnxGraph::addScalar(float value, Type elementType) {
  OpBuilder ops(current);
  graph::Builder builder(ops, current->getLoc());
  return addInitializer(
      builder.convert<CastOp>(builder.constant(value, {}), elementType));
}

bool OnnxGraph::isStatic(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_nonnull<ConstantOp, DequantizeOp, DequantizeBlocksOp>(op) &&
         llvm::all_of(op->getOperands(), getConstantAttr);
}

static aimet::TensorEncoding getEncoding(Type quantized) {
  Encoding given = Encoding::get(quantized);
  aimet::TensorEncoding encoding;
  encoding.storageType = getStorageType(quantized);
  llvm::append_range(encoding.scales, given.scales);
  llvm::append_range(encoding.zeroPoints, given.zeroPoints);
  encoding.shape.emplace();
  if (given.axis >= 0) {
    encoding.axis = given.axis;
    encoding.shape->push_back(given.scales.size());
  }
  return encoding;
}

/// Nothing unless it is a symmetric matrix with blocks along one axis.
static std::optional<aimet::TensorEncoding> getEncoding(DequantizeBlocksOp op) {
  ArrayRef<int64_t> block = op.getBlock();
  FailureOr<ConstantData> scales = evaluate(op.getScales());
  if (block.size() != 2 || !llvm::is_contained(block, 1) ||
      op.getZeroPoints() || failed(scales))
    return std::nullopt;
  aimet::TensorEncoding encoding;
  encoding.storageType = getElementType(op.getInput());
  // AIMET's scales are positive. Negated, -8 to 7 become -7 to 8, which a zero
  // point of -1 covers exactly.
  for (float scale : scales->getValues<float>()) {
    encoding.scales.push_back(std::abs(scale));
    encoding.zeroPoints.push_back(scale < 0 ? -1 : 0);
  }
  int64_t axis = block[0] == 1 ? 1 : 0;
  if (getShape(op.getScales())[axis] == 1) {
    encoding.axis = 1 - axis;
    encoding.shape = Shape{getElementCount(op.getScales())};
  } else {
    encoding.axis = axis;
    encoding.shape = Shape(getShape(op.getScales()));
    encoding.blockSize = block[axis];
  }
  return encoding;
}

StringRef OnnxGraph::addStatic(Value value, const Layout &layout) {
  OpBuilder ops(current);
  graph::Builder builder(ops, current->getLoc());
  auto op = value.getDefiningOp<KernelOp>();
  if (!op)
    return addInitializer(builder.transpose(value, layout));

  TypedAttr real =
      foldKernel(op.getKernel(),
                 llvm::map_to_vector(op->getOperands(),
                                     [](Value each) -> Attribute {
                                       return getConstantAttr(each);
                                     }),
                 op->getOperandTypes(), getTensorType(value));
  StringRef name = addInitializer(
      real ? builder.transpose(builder.constant(real), layout) : nullptr);
  auto blocks = value.getDefiningOp<DequantizeBlocksOp>();
  std::optional<aimet::TensorEncoding> encoding =
      blocks ? getEncoding(blocks)
             : getEncoding(getElementType(op->getOperand(0)));
  if (!encoding || (encoding->blockSize && !isIdentityPermutation(layout)))
    return name;
  if (encoding->axis)
    encoding->axis = invertPermutationVector(layout)[*encoding->axis];
  encodings[name.str()] = std::move(*encoding);
  return name;
}

OnnxGraph::Layout OnnxGraph::getPlainLayout(Value value) {
  return llvm::to_vector<4>(llvm::seq(getTensorType(value).getRank()));
}

OnnxGraph::Layout OnnxGraph::getLayout(Value value) const {
  return isStatic(value) ? getPlainLayout(value)
                         : tensors.at(value).front().layout;
}

void OnnxGraph::copyEncoding(StringRef from, StringRef to) {
  if (auto found = encodings.find(std::string_view(from));
      found != encodings.end() && !found->second.axis)
    encodings.try_emplace(to.str(), found->second);
}

StringRef OnnxGraph::get(Value value, const Layout &layout) {
  SmallVector<Tensor, 1> &known = tensors[value];
  for (const Tensor &tensor : known)
    if (tensor.layout == layout)
      return tensor.name;
  StringRef name;
  if (isStatic(value)) {
    name = addStatic(value, layout);
  } else {
    SmallVector<int64_t> permutation =
        applyPermutation(invertPermutationVector(known.front().layout), layout);
    name = addNode("Transpose", known.front().name, {{"perm", permutation}});
    copyEncoding(known.front().name, name);
  }
  known.push_back({name, layout});
  return name;
}

void OnnxGraph::define(Value value, StringRef tensor, const Layout &layout) {
  tensors[value] = {{tensor, layout}};
  if (!value.hasOneUse())
    shared.insert(tensor);
}

void OnnxGraph::defineAsView(Value value, Value source,
                             ArrayRef<int64_t> permutation) {
  Layout layout = getLayout(source);
  define(
      value, get(source, layout),
      Layout(applyPermutation(invertPermutationVector(permutation), layout)));
}

void OnnxGraph::defineAsRounded(Value value, Value source) {
  Layout layout = getLayout(source);
  StringRef tensor = get(source, layout);
  if (shared.contains(tensor) || encodings.count(std::string_view(tensor)))
    tensor = addNode("Identity", tensor);
  encodings[tensor.str()] = getEncoding(getElementType(value));
  define(value, tensor, layout);
}

FailureOr<std::string> OnnxGraph::serialize(Location loc) const {
  if (hasFailed)
    return emitError(loc) << "a constant of the model cannot be computed";
  size_t size = 0;
  for (const ConstantData &each : data)
    size += each.getBytes().size();
  if (size > kMaxWeightBytes)
    return emitError(loc) << "the weights take " << size
                          << " bytes, and one ONNX file holds at most 2 GB";
  return onnx::writeModel(proto, kOpset);
}

} // namespace mlir::precast
