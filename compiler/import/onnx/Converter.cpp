#include "compiler/import/onnx/Converter.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"

#include <map>

namespace mlir::precast::onnx {

namespace {
struct Family {
  ArrayRef<Converter> (*getRows)();
  bool takesVarying;
  ShortFloats shortFloats = ShortFloats::Widen;
  bool takesContainers = false;
};
} // namespace

static constexpr bool kStatic = false, kVarying = true;

static constexpr Family kFamilies[] = {
    {getActivationConverters, kVarying},
    {getAttentionConverters, kVarying},
    {getBatchedScanConverters, kStatic, ShortFloats::Keep},
    {getConstantConverters, kVarying, ShortFloats::Keep},
    {getContainerConverters, kStatic, ShortFloats::Keep,
     /*takesContainers=*/true},
    {getControlFlowConverters, kVarying, ShortFloats::Keep,
     /*takesContainers=*/true},
    {getScanConverters, kVarying, ShortFloats::Keep,
     /*takesContainers=*/true},
    {getConversionConverters, kVarying, ShortFloats::Keep},
    {getElementwiseConverters, kVarying},
    {getFourierConverters, kStatic},
    {getGridConverters, kStatic},
    {getIndexingConverters, kVarying, ShortFloats::Keep},
    {getIntegerLayerConverters, kVarying},
    {getLinearConverters, kVarying},
    {getLogicConverters, kVarying},
    {getLossConverters, kStatic},
    {getMatMulNBitsConverters, kVarying},
    {getMicrosoftAttentionConverters, kVarying},
    {getMicrosoftConverters, kVarying},
    {getMovementConverters, kVarying, ShortFloats::Keep},
    {getNormalizationConverters, kVarying},
    {getQLinearConverters, kVarying},
    {getQuantizedConverters, kVarying, ShortFloats::Keep},
    {getRecurrentConverters, kVarying},
    {getReductionConverters, kVarying},
    {getResamplingConverters, kVarying},
    {getReshapeConverters, kVarying, ShortFloats::Keep},
    {getSelectionConverters, kVarying},
    {getSpatialConverters, kVarying},
    {getWindowConverters, kStatic},
};

/// The opset since which an op has had the meaning of `kOldestWholeOpset`.
static int64_t findFirstOpset(StringRef opType) {
  static const std::pair<int64_t, std::vector<StringRef>> rows[] = {
      {1,
       {"ArgMax",
        "ArgMin",
        "Constant",
        "Conv",
        "ConvTranspose",
        "DepthToSpace",
        "Flatten",
        "Gather",
        "GlobalAveragePool",
        "GlobalMaxPool",
        "Hardmax",
        "Identity",
        "If",
        "LRN",
        "LogSoftmax",
        "Loop",
        "LpNormalization",
        "MatMul",
        "MaxPool",
        "Not",
        "ReduceL1",
        "ReduceL2",
        "ReduceLogSum",
        "ReduceLogSumExp",
        "ReduceMax",
        "ReduceMean",
        "ReduceMin",
        "ReduceProd",
        "ReduceSum",
        "ReduceSumSquare",
        "Shape",
        "Size",
        "Slice",
        "Softmax",
        "Softplus",
        "Softsign",
        "SpaceToDepth",
        "Squeeze",
        "TopK",
        "Transpose",
        "Unsqueeze"}},
      {2, {"GlobalLpPool", "LpPool", "Pad", "Split"}},
      {4, {"Concat"}},
      {5, {"Reshape"}},
      {6, {"Abs",        "Cast",        "Ceil",
           "Clip",       "Elu",         "Exp",
           "Floor",      "HardSigmoid", "InstanceNormalization",
           "LeakyRelu",  "Log",         "Max",
           "Mean",       "Min",         "Neg",
           "Reciprocal", "Relu",        "Selu",
           "Sigmoid",    "Sqrt",        "Sum",
           "Tanh",       "Tile"}},
  };
  for (const auto &[opset, opTypes] : rows)
    if (llvm::is_contained(opTypes, opType))
      return opset;
  return kOldestWholeOpset;
}

/// Each op's rows, by ascending opset.
using ConverterIndex = std::map<StringRef, std::map<int64_t, Converter>>;

static ConverterIndex indexConverters() {
  ConverterIndex index;
  for (const Family &family : kFamilies)
    for (Converter row : family.getRows()) {
      row.shortFloats = row.shortFloats.value_or(family.shortFloats);
      row.takesVarying = family.takesVarying;
      row.takesContainers |= family.takesContainers;
      if (row.sinceOpset == kOldestWholeOpset)
        row.sinceOpset = findFirstOpset(row.opType);
      index[row.opType][row.sinceOpset] = row;
    }
  return index;
}

static const ConverterIndex &getIndex() {
  static const ConverterIndex index = indexConverters();
  return index;
}

const Converter *findConverter(const NodeProto &node, int64_t opset) {
  std::string name(node.opType);
  if (!node.domain.empty())
    name = std::string(node.domain) + ":" + name;
  auto op = getIndex().find(name);
  if (op == getIndex().end())
    return nullptr;
  auto newer = op->second.upper_bound(opset);
  return newer == op->second.begin() ? nullptr : &std::prev(newer)->second;
}

void printConverters(raw_ostream &stream) {
  size_t width = 0;
  for (StringRef name : llvm::make_first_range(getIndex()))
    width = std::max(width, name.size());
  for (const auto &[name, rows] : getIndex()) {
    int64_t oldest = rows.begin()->first;
    stream << llvm::left_justify(name, width + 2) << oldest;
    if (oldest < kNewestOpset)
      stream << " to " << kNewestOpset;
    stream << '\n';
  }
}

static StringRef describeKind(AttributeKind kind) {
  switch (kind) {
  case AttributeKind::Float:
    return "a float";
  case AttributeKind::Int:
    return "an integer";
  case AttributeKind::String:
    return "a string";
  case AttributeKind::Tensor:
    return "a tensor";
  case AttributeKind::Floats:
    return "a list of floats";
  case AttributeKind::Ints:
    return "a list of integers";
  case AttributeKind::Strings:
    return "a list of strings";
  case AttributeKind::Graph:
    return "a graph";
  case AttributeKind::SparseTensor:
    return "a sparse tensor";
  case AttributeKind::Type:
    return "a type";
  default:
    return "a value of another kind";
  }
}

static LogicalResult verifyInputs(const NodeProto &node, InputCount expected,
                                  ErrorEmitter emitError) {
  size_t count = node.inputs.size();
  if (count < expected.least)
    return emitError() << "needs at least " << expected.least
                       << " input(s), found " << count;
  if (count > expected.most)
    return emitError() << "takes at most " << expected.most
                       << " input(s), found " << count;
  size_t required = expected.most == kVariadic ? count : expected.least;
  for (size_t index = 0; index < required; ++index)
    if (node.inputs[index].empty())
      return emitError() << "needs input " << index << ", which is left out";
  return success();
}

static LogicalResult verifyAttributes(const NodeProto &node,
                                      ArrayRef<AttributeSpec> specs,
                                      ErrorEmitter emitError) {
  llvm::StringSet<> seen;
  for (const AttributeProto &attribute : node.attributes) {
    StringRef name = attribute.name;
    const AttributeSpec *spec = llvm::find_if(
        specs, [&](const AttributeSpec &each) { return each.name == name; });
    if (spec == specs.end())
      return emitError() << "has no supported attribute \"" << name << '"';
    if (attribute.kind != spec->kind)
      return emitError() << "needs " << describeKind(spec->kind) << " as \""
                         << name << "\", found "
                         << describeKind(attribute.kind);
    if (!seen.insert(name).second)
      return emitError() << "has the attribute \"" << name << "\" twice";
  }
  for (const AttributeSpec &spec : specs)
    if (spec.isRequired && !seen.contains(spec.name))
      return emitError() << "needs the attribute \"" << spec.name << '"';
  return success();
}

LogicalResult Converter::verify(const NodeProto &node, int64_t opset,
                                Location loc) const {
  auto emitOpError = [&] {
    return emitError(loc) << opType << " of opset " << opset << ' ';
  };
  if (node.outputs.empty())
    return emitOpError() << "needs an output";
  if (failed(verifyInputs(node, inputs, emitOpError)))
    return failure();
  return verifyAttributes(node, attributes, emitOpError);
}

LogicalResult Converter::apply(Node &node) const {
  if (!takesVarying && failed(node.expectStaticInputs()))
    return failure();
  if (shortFloats == ShortFloats::Widen && failed(node.widenShortFloats()))
    return failure();
  return convert(node);
}

} // namespace mlir::precast::onnx
