#include "compiler/export/OnnxGraph.h"

#include "compiler/import/onnx/Types.h"
#include "compiler/import/onnx/proto/Writer.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

using namespace graph;
using Kind = onnx::AttributeKind;

func::FuncOp findMethodToExport(ModuleOp module) {
  Location loc = UnknownLoc::get(module.getContext());
  auto methods = module.getOps<func::FuncOp>();
  if (!llvm::hasSingleElement(methods) ||
      llvm::any_of((*methods.begin()).getArguments(), varies)) {
    emitError(
        loc, "only one model, with one extent for each --dim, can be exported");
    return nullptr;
  }
  WalkResult walk = module.walk([](BindOp op) -> WalkResult {
    return emitError(op.getLoc(),
                     "a size that depends on the data cannot be exported");
  });
  return walk.wasInterrupted() ? nullptr : *methods.begin();
}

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
  info.dataType = onnx::getDataType(getStorageType(getElementType(value)));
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
  addAlias(value, name);
}

void OnnxGraph::addAlias(Value value, StringRef name) {
  StringRef source = get(value);
  if (source == name)
    return;
  addNode("Identity", source);
  proto.nodes.back().outputs = {name};
}

bool OnnxGraph::rename(StringRef tensor, StringRef name) {
  std::string_view old = tensor;
  if (llvm::any_of(proto.outputs,
                   [&](const auto &port) { return port.name == old; }) ||
      llvm::none_of(proto.nodes, [&](const auto &node) {
        return llvm::is_contained(node.outputs, old);
      }))
    return false;
  for (onnx::NodeProto &node : proto.nodes) {
    llvm::replace(node.inputs, old, std::string_view(name));
    llvm::replace(node.outputs, old, std::string_view(name));
  }
  for (auto &[value, known] : tensors)
    for (Tensor &each : known)
      if (each.name == tensor)
        each.name = name;
  return true;
}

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

StringRef
OnnxGraph::addInitializer(function_ref<Value(graph::Builder &)> build) {
  OpBuilder ops(current);
  graph::Builder builder(ops, current->getLoc());
  Value constant = build(builder);
  FailureOr<ConstantData> values =
      constant ? evaluate(constant) : FailureOr<ConstantData>();
  if (failed(values)) {
    hasFailed = true;
    return {};
  }
  ArrayRef<char> bytes = data.emplace_back(std::move(*values)).getBytes();
  onnx::TensorProto &tensor = proto.initializers.emplace_back();
  tensor.name = makeName("constant");
  tensor.dataType = onnx::getDataType(getStorageType(getElementType(constant)));
  tensor.dims = getShape(constant).vec();
  tensor.rawData.emplace(bytes.data(), bytes.size());
  return tensor.name;
}

StringRef OnnxGraph::addInts(ArrayRef<int64_t> values) {
  return addInitializer([&](graph::Builder &builder) {
    return builder.indices(values, values.size());
  });
}

StringRef OnnxGraph::addScalar(float value, Type elementType) {
  return addInitializer([&](graph::Builder &builder) {
    return builder.convert<CastOp>(builder.constant(value, {}), elementType);
  });
}

bool OnnxGraph::isStatic(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_nonnull<ConstantOp, DequantizeOp, DequantizeBlocksOp>(op) &&
         llvm::all_of(op->getOperands(), getConstantAttr);
}

StringRef OnnxGraph::addOnDemand(Value value, const Layout &layout) {
  return addInitializer([&](graph::Builder &builder) -> Value {
    if (getConstantAttr(value))
      return builder.transpose(value, layout);
    TypedAttr real = getRealConstant(value);
    return real ? builder.transpose(builder.constant(real), layout) : nullptr;
  });
}

StringRef OnnxGraph::addTranspose(Value, StringRef tensor,
                                  ArrayRef<int64_t> permutation) {
  return addNode("Transpose", tensor, {{"perm", permutation}});
}

OnnxGraph::Layout OnnxGraph::getPlainLayout(Value value) {
  return llvm::to_vector<4>(llvm::seq(getTensorType(value).getRank()));
}

OnnxGraph::Layout OnnxGraph::getLayout(Value value) const {
  if (isStatic(value))
    return getPlainLayout(value);
  return isMadeOnDemand(value) ? getLayout(value.getDefiningOp()->getOperand(0))
                               : tensors.at(value).front().layout;
}

StringRef OnnxGraph::get(Value value, const Layout &layout) {
  SmallVector<Tensor, 1> known = tensors.lookup(value);
  for (const Tensor &tensor : known)
    if (tensor.layout == layout)
      return tensor.name;
  StringRef name =
      isMadeOnDemand(value)
          ? addOnDemand(value, layout)
          : addTranspose(
                value, known.front().name,
                applyPermutation(invertPermutationVector(known.front().layout),
                                 layout));
  tensors[value].push_back({name, layout});
  return name;
}

void OnnxGraph::define(Value value, StringRef tensor, const Layout &layout) {
  tensors[value] = {{tensor, layout}};
}

void OnnxGraph::defineAsView(Value value, Value source,
                             ArrayRef<int64_t> permutation) {
  Layout layout = getLayout(source);
  define(
      value, get(source, layout),
      Layout(applyPermutation(invertPermutationVector(permutation), layout)));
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
  return onnx::writeModel(proto, opset);
}

} // namespace mlir::precast
