#include "compiler/import/onnx/GraphImporter.h"

#include "compiler/import/UnsupportedOps.h"
#include "compiler/import/onnx/Converter.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast::onnx {
namespace {

/// What a tensor's name stands for.
struct Definition {
  /// Null for an initializer, and for an output that has not been computed.
  Value value = nullptr;
  const TensorProto *initializer = nullptr;
  const NodeProto *producer = nullptr;
  bool isProducerConverted = false;
};

/// The scope of one graph's names.
class GraphImporter {
public:
  GraphImporter(int64_t opset, TensorLoader &tensors, OpBuilder &builder)
      : opset(opset), tensors(tensors), builder(builder) {}

  LogicalResult declareNames(const GraphProto &graph, ValueRange arguments);
  LogicalResult convert(const NodeProto &proto);
  /// Null after an error.
  Value lookup(StringRef name, Location user);

private:
  LogicalResult declare(StringRef name, Definition definition, Location loc);
  Location locate(const NodeProto &node) {
    return NameLoc::get(builder.getStringAttr(getNodeName(node)));
  }

  int64_t opset;
  TensorLoader &tensors;
  OpBuilder &builder;
  llvm::StringMap<Definition> definitions;
};

} // namespace

LogicalResult GraphImporter::declare(StringRef name, Definition definition,
                                     Location loc) {
  if (definitions.try_emplace(name, definition).second)
    return success();
  return emitError(loc) << "the tensor \"" << name << "\" is defined twice";
}

LogicalResult GraphImporter::declareNames(const GraphProto &graph,
                                          ValueRange arguments) {
  Location loc = builder.getUnknownLoc();
  if (graph.hasSparseInitializers)
    return emitError(loc) << "sparse initializers are not supported";
  for (const TensorProto &tensor : graph.initializers)
    if (failed(declare(tensor.name, {nullptr, &tensor}, loc)))
      return failure();
  for (auto [input, value] : llvm::zip_equal(getArguments(graph), arguments))
    if (failed(declare(input->name, {value}, loc)))
      return failure();
  for (const NodeProto &node : graph.nodes)
    for (StringRef name : node.outputs)
      if (!name.empty() &&
          failed(declare(name, {nullptr, nullptr, &node}, locate(node))))
        return failure();
  return success();
}

Value GraphImporter::lookup(StringRef name, Location user) {
  auto found = definitions.find(name);
  if (found == definitions.end()) {
    emitError(user) << "nothing defines the tensor \"" << name << '"';
    return nullptr;
  }
  const Definition &definition = found->second;
  if (definition.value)
    return definition.value;

  // On demand, so that a constant has its user's name and an unused one is
  // never read.
  if (definition.initializer) {
    TypedAttr constant = tensors.load(*definition.initializer, user);
    return constant ? graph::Builder(builder, user).constant(constant)
                    : nullptr;
  }

  const NodeProto &producer = *definition.producer;
  if (definition.isProducerConverted)
    emitError(locate(producer))
        << "the model uses \"" << name << "\", an output of "
        << Twine(producer.opType) << " that is not supported";
  else
    emitError(user) << "the tensor \"" << name << "\" is used before node \""
                    << getNodeName(producer)
                    << "\" computes it; nodes must be in topological order";
  return nullptr;
}

LogicalResult GraphImporter::convert(const NodeProto &proto) {
  Location loc = locate(proto);
  const Converter &converter = *findConverter(proto, opset);
  if (failed(converter.verify(proto, opset, loc)))
    return failure();

  SmallVector<Value> inputs(proto.inputs.size());
  for (auto [name, input] : llvm::zip(proto.inputs, inputs)) {
    if (name.empty())
      continue;
    input = lookup(name, loc);
    if (!input)
      return failure();
  }

  graph::Builder nodeBuilder(builder, loc);
  Node node(proto, inputs, nodeBuilder, tensors);
  if (failed(converter.apply(node)))
    return failure();

  for (auto [index, name] : llvm::enumerate(proto.outputs)) {
    if (name.empty())
      continue;
    Definition &definition = definitions[name];
    definition.isProducerConverted = true;
    if (index < node.getResults().size())
      definition.value = node.getResults()[index];
  }
  return success();
}

LogicalResult verifyOpsAreSupported(const GraphProto &graph, int64_t opset,
                                    Location loc) {
  UnsupportedOps unsupported;
  for (const NodeProto &node : graph.nodes) {
    if (findConverter(node, opset))
      continue;
    std::string opType(node.opType);
    if (!node.domain.empty())
      opType += " (domain " + std::string(node.domain) + ")";
    else if (findConverter(node, kNewestOpset))
      opType += " (not in opset " + std::to_string(opset) + ")";
    unsupported.add(opType, getNodeName(node));
  }
  return unsupported.report(loc);
}

SmallVector<const ValueInfoProto *> getArguments(const GraphProto &graph) {
  llvm::StringSet<> initialized;
  for (const TensorProto &tensor : graph.initializers)
    initialized.insert(tensor.name);
  SmallVector<const ValueInfoProto *> arguments;
  for (const ValueInfoProto &input : graph.inputs)
    if (!initialized.contains(input.name))
      arguments.push_back(&input);
  return arguments;
}

FailureOr<SmallVector<Value>> importGraph(const GraphProto &graph,
                                          int64_t opset, ValueRange arguments,
                                          TensorLoader &tensors,
                                          OpBuilder &builder) {
  GraphImporter importer(opset, tensors, builder);
  if (failed(importer.declareNames(graph, arguments)))
    return failure();
  for (const NodeProto &node : graph.nodes)
    if (failed(importer.convert(node)))
      return failure();

  SmallVector<Value> results;
  for (const ValueInfoProto &output : graph.outputs) {
    results.push_back(importer.lookup(output.name, builder.getUnknownLoc()));
    if (!results.back())
      return failure();
  }
  return results;
}

} // namespace mlir::precast::onnx
