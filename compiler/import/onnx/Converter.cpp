#include "compiler/import/onnx/Converter.h"

#include "llvm/ADT/StringSet.h"

namespace mlir::precast::onnx {

using ConverterIndex = llvm::StringMap<SmallVector<const Converter *, 2>>;

static ConverterIndex indexConverters() {
  ConverterIndex index;
  for (ArrayRef<Converter> family :
       {getConstantConverters(), getElementwiseConverters(),
        getLinearConverters(), getMovementConverters(),
        getReductionConverters(), getReshapeConverters(),
        getSpatialConverters(), getAttentionConverters(),
        getIndexingConverters(), getResamplingConverters()})
    for (const Converter &row : family)
      index[row.opType].push_back(&row);
  return index;
}

const Converter *findConverter(const NodeProto &node, int64_t opset) {
  static const ConverterIndex index = indexConverters();
  if (!node.domain.empty())
    return nullptr;
  const Converter *newest = nullptr;
  for (const Converter *row : index.lookup(node.opType))
    if (row->sinceOpset <= opset &&
        (!newest || row->sinceOpset > newest->sinceOpset))
      newest = row;
  return newest;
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

} // namespace mlir::precast::onnx
