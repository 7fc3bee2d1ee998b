#include "compiler/import/onnx/Functions.h"

#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

FailureOr<FunctionTable> FunctionTable::build(const ModelProto &model,
                                              Location loc) {
  FunctionTable table;
  for (const FunctionProto &function : model.functions) {
    auto refuse = [&] {
      return emitError(loc)
             << "the function \"" << Twine(function.name) << "\" ";
    };
    Key key{function.domain, function.name, function.overload};
    if (!table.functions.try_emplace(key, &function).second)
      return refuse() << "is defined twice";
    int64_t opset = getOpset(function, kNewestOpset);
    if (opset < kOldestOpset || opset > kNewestOpset)
      return refuse() << "uses opset " << opset << ", but only opsets "
                      << kOldestOpset << " to " << kNewestOpset
                      << " are supported";
  }
  return table;
}

const FunctionProto *FunctionTable::lookup(const NodeProto &node) const {
  auto found = functions.find({node.domain, node.opType, node.overload});
  return found == functions.end() ? nullptr : found->second;
}

int64_t getOpset(const FunctionProto &function, int64_t callerOpset) {
  for (const OpsetProto &opset : function.opsets)
    if (opset.domain.empty())
      return opset.version;
  return callerOpset;
}

static const AttributeProto *findByName(ArrayRef<AttributeProto> attributes,
                                        std::string_view name) {
  for (const AttributeProto &attribute : attributes)
    if (attribute.name == name)
      return &attribute;
  return nullptr;
}

LogicalResult verifyCall(const NodeProto &call, const FunctionProto &function,
                         Location loc) {
  auto refuse = [&] {
    return emitError(loc) << "the function \"" << Twine(function.name) << "\" ";
  };
  const GraphProto &body = function.body;
  if (call.inputs.size() > body.inputs.size() ||
      call.outputs.size() > body.outputs.size())
    return refuse() << "has " << body.inputs.size() << " input(s) and "
                    << body.outputs.size() << " output(s), found "
                    << call.inputs.size() << " and " << call.outputs.size();
  for (const AttributeProto &attribute : call.attributes)
    if (!llvm::is_contained(function.attributes, attribute.name) &&
        !findByName(function.defaults, attribute.name))
      return refuse() << "has no attribute \"" << Twine(attribute.name) << '"';
  return success();
}

LogicalResult bindAttributes(NodeProto &node, const NodeProto &call,
                             const FunctionProto &function, Location loc) {
  for (AttributeProto &attribute : std::exchange(node.attributes, {})) {
    if (attribute.reference.empty()) {
      node.attributes.push_back(std::move(attribute));
      continue;
    }
    const AttributeProto *value =
        findByName(call.attributes, attribute.reference);
    if (!value)
      value = findByName(function.defaults, attribute.reference);
    if (!value)
      continue;
    // Its names would have to be looked up in the caller's scope.
    if (value->graph)
      return emitError(loc) << "a graph as a function's attribute, \""
                            << Twine(value->name) << "\", is not supported";
    node.attributes.push_back(*value);
    node.attributes.back().name = attribute.name;
  }
  return success();
}

} // namespace mlir::precast::onnx
