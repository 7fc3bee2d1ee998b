#include "compiler/import/onnx/GraphImporter.h"

#include "compiler/import/onnx/Containers.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/SparseTensors.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace mlir::precast::onnx {

// A small file can nest calls and loops into any amount of work.
static constexpr size_t kMaxNesting = 64;
static constexpr size_t kMaxInlinedNodes = 250'000;

namespace {

using Values = SmallVector<Value>;

/// What a tensor's name stands for.
struct Definition {
  /// A function's optional input that the call does not give.
  bool isLeftOut() const {
    return !value && !initializer && !sparse && !producer;
  }

  /// Null for an initializer, and for an output that has not been computed.
  Value value = nullptr;
  const TensorProto *initializer = nullptr;
  const NodeProto *producer = nullptr;
  const SparseTensorProto *sparse = nullptr;
  bool isProducerConverted = false;
};

/// What all the scopes of a model share.
struct ModelState {
  const FunctionTable &functions;
  const aimet::GivenEncodings &encodings;
  const ImportOptions &options;
  TensorLoader &tensors;
  OpBuilder &builder;
  size_t inlinedNodes = 0;
  /// These must last, since `tensors` knows a tensor by its address.
  std::deque<NodeProto> boundNodes = {};
};

class GraphImporter;

/// Where a graph stands within its model.
struct Nesting {
  int64_t opset;
  size_t depth = 0;
  /// Goes before the names of its nodes.
  std::string prefix = {};
  /// The scope whose names a subgraph can see.
  const GraphImporter *parent = nullptr;
  /// The innermost function around it, if any, and the call being inlined.
  const FunctionProto *function = nullptr;
  const NodeProto *call = nullptr;
};

/// The scope of one graph's names.
class GraphImporter {
public:
  GraphImporter(ModelState &model, Nesting nesting)
      : model(model), nesting(std::move(nesting)) {}

  /// Gives the values of `outputs`. `loc` is that of the graph's user.
  FailureOr<Values> import(const GraphProto &graph, ArrayRef<Value> arguments,
                           ArrayRef<ValueInfoProto> outputs, Location loc);

private:
  LogicalResult declare(StringRef name, Definition definition, Location loc);
  LogicalResult declareNames(const GraphProto &graph, ArrayRef<Value> arguments,
                             Location loc);
  const Definition *findDefinition(StringRef name) const;
  /// Null after an error.
  Value lookup(StringRef name, Location user);
  FailureOr<Values> lookupInputs(const NodeProto &proto);

  /// The node as the enclosing call makes it. Null after an error.
  const NodeProto *bind(const NodeProto &proto);
  FailureOr<Values> convertOp(const NodeProto &proto);
  FailureOr<Values> inlineCall(const NodeProto &call,
                               const FunctionProto &function);
  LogicalResult convert(const NodeProto &proto);

  Nesting nestWithin(const NodeProto &node) const {
    Nesting inner = nesting;
    inner.depth += 1;
    inner.prefix += getNodeName(node).str() + "/";
    inner.parent = this;
    return inner;
  }
  /// A function has names of its own, to which no encoding refers.
  Value encode(StringRef name, Value value, Location loc) const {
    return nesting.function
               ? value
               : model.encodings.apply(name, value, {model.builder, loc});
  }
  Location locate(const NodeProto &node) const {
    StringAttr name =
        model.builder.getStringAttr(nesting.prefix + getNodeName(node));
    // Its first output tells a node from an earlier one of the same name.
    StringRef output = node.outputs.empty() ? "" : node.outputs.front();
    return namesakes.contains(output)
               ? NameLoc::get(
                     name, FileLineColLoc::get(name.getContext(), output, 0, 0))
               : NameLoc::get(name);
  }

  ModelState &model;
  Nesting nesting;
  llvm::StringMap<Definition> definitions;
  /// The first output of each node whose name an earlier node has.
  llvm::StringSet<> namesakes;
};

} // namespace

LogicalResult GraphImporter::declare(StringRef name, Definition definition,
                                     Location loc) {
  if (definitions.try_emplace(name, definition).second)
    return success();
  return emitError(loc) << "the tensor \"" << name << "\" is defined twice";
}

LogicalResult GraphImporter::declareNames(const GraphProto &graph,
                                          ArrayRef<Value> arguments,
                                          Location loc) {
  for (const SparseTensorProto &tensor : graph.sparseInitializers)
    if (failed(declare(tensor.values.name, {nullptr, nullptr, nullptr, &tensor},
                       loc)))
      return failure();
  for (const TensorProto &tensor : graph.initializers)
    if (failed(declare(tensor.name, {nullptr, &tensor}, loc)))
      return failure();
  SmallVector<const ValueInfoProto *> inputs = getArguments(graph);
  if (inputs.size() != arguments.size())
    return emitError(loc) << "expected a subgraph with " << arguments.size()
                          << " input(s), found " << inputs.size();
  for (auto [input, value] : llvm::zip(inputs, arguments)) {
    Value encoded = encode(input->name, value, loc);
    if ((value && !encoded) || failed(declare(input->name, {encoded}, loc)))
      return failure();
  }
  llvm::StringSet<> nodeNames;
  for (const NodeProto &node : graph.nodes)
    if (!nodeNames.insert(getNodeName(node)).second && !node.outputs.empty())
      namesakes.insert(node.outputs.front());
  for (const NodeProto &node : graph.nodes)
    for (StringRef name : node.outputs)
      if (!name.empty() &&
          failed(declare(name, {nullptr, nullptr, &node}, locate(node))))
        return failure();
  return success();
}

const Definition *GraphImporter::findDefinition(StringRef name) const {
  for (const GraphImporter *scope = this; scope; scope = scope->nesting.parent)
    if (auto found = scope->definitions.find(name);
        found != scope->definitions.end())
      return &found->second;
  return nullptr;
}

Value GraphImporter::lookup(StringRef name, Location user) {
  const Definition *definition = findDefinition(name);
  if (!definition || definition->isLeftOut()) {
    emitError(user) << "nothing defines the tensor \"" << name << '"';
    return nullptr;
  }
  if (definition->value)
    return definition->value;

  // On demand, so that a constant has its user's name and an unused one is
  // never read.
  if (definition->initializer) {
    TypedAttr constant = model.tensors.load(*definition->initializer, user);
    graph::Builder builder(model.builder, user);
    return constant ? encode(name, builder.constant(constant), user) : nullptr;
  }
  if (definition->sparse) {
    graph::Builder builder(model.builder, user);
    return encode(
        name, importSparseTensor(*definition->sparse, model.tensors, builder),
        user);
  }

  const NodeProto &producer = *definition->producer;
  if (definition->isProducerConverted)
    emitError(locate(producer))
        << "the model uses \"" << name << "\", an output of "
        << Twine(producer.opType) << " that is not supported";
  else
    emitError(user) << "the tensor \"" << name << "\" is used before node \""
                    << getNodeName(producer)
                    << "\" computes it; nodes must be in topological order";
  return nullptr;
}

FailureOr<Values> GraphImporter::lookupInputs(const NodeProto &proto) {
  Location loc = locate(proto);
  Values inputs(proto.inputs.size());
  for (auto [name, input] : llvm::zip(proto.inputs, inputs)) {
    if (name.empty())
      continue;
    input = lookup(name, loc);
    if (!input)
      return failure();
  }
  return inputs;
}

const NodeProto *GraphImporter::bind(const NodeProto &proto) {
  if (!nesting.function) {
    for (const AttributeProto &attribute : proto.attributes) {
      if (attribute.reference.empty())
        continue;
      emitError(locate(proto))
          << "the attribute \"" << Twine(attribute.name)
          << "\" refers to a function's, outside any function";
      return nullptr;
    }
    return &proto;
  }
  NodeProto &bound = model.boundNodes.emplace_back(proto);
  for (std::string_view &name : bound.inputs)
    if (const Definition *definition = findDefinition(name);
        definition && definition->isLeftOut())
      name = {};
  if (failed(bindAttributes(bound, *nesting.call, *nesting.function,
                            locate(proto))))
    return nullptr;
  return &bound;
}

FailureOr<Values> GraphImporter::convertOp(const NodeProto &proto) {
  Location loc = locate(proto);
  const Converter &converter = *findConverter(proto, nesting.opset);
  if (failed(converter.verify(proto, nesting.opset, loc)))
    return failure();
  FailureOr<Values> inputs = lookupInputs(proto);
  auto isAcceptable = [&](const FailureOr<Values> &values, StringRef role) {
    return succeeded(values) && (converter.takesContainers ||
                                 succeeded(expectTensors(*values, role, loc)));
  };
  if (!isAcceptable(inputs, "inputs"))
    return failure();

  auto inlineGraph = [&](const GraphProto &graph,
                         ArrayRef<Value> arguments) -> FailureOr<Values> {
    FailureOr<Values> results =
        GraphImporter(model, nestWithin(proto))
            .import(graph, arguments, graph.outputs, loc);
    if (!isAcceptable(results, "a subgraph's outputs"))
      return failure();
    return results;
  };
  graph::Builder builder(model.builder, loc);
  Node node(proto, *inputs, builder, model.options, model.tensors, inlineGraph);
  if (failed(converter.apply(node)))
    return failure();
  return Values(node.getResults());
}

FailureOr<Values> GraphImporter::inlineCall(const NodeProto &call,
                                            const FunctionProto &function) {
  Location loc = locate(call);
  if (failed(verifyCall(call, function, loc)))
    return failure();
  FailureOr<Values> inputs = lookupInputs(call);
  if (failed(inputs))
    return failure();
  const GraphProto &body = function.body;
  inputs->resize(body.inputs.size());

  Nesting inner = nestWithin(call);
  inner.opset = getOpset(function, nesting.opset);
  inner.parent = nullptr;
  inner.function = &function;
  inner.call = &call;
  return GraphImporter(model, std::move(inner))
      .import(body, *inputs,
              ArrayRef(body.outputs).take_front(call.outputs.size()), loc);
}

LogicalResult GraphImporter::convert(const NodeProto &proto) {
  const NodeProto *bound = bind(proto);
  if (!bound)
    return failure();
  const FunctionProto *function = model.functions.lookup(proto);
  FailureOr<Values> results =
      function ? inlineCall(*bound, *function) : convertOp(*bound);
  if (failed(results))
    return failure();

  for (auto [index, name] : llvm::enumerate(proto.outputs)) {
    if (name.empty())
      continue;
    Definition &definition = definitions[name];
    definition.isProducerConverted = true;
    if (index >= results->size() || !(*results)[index])
      continue;
    definition.value = encode(name, (*results)[index], locate(proto));
    if (!definition.value)
      return failure();
  }
  return success();
}

FailureOr<Values> GraphImporter::import(const GraphProto &graph,
                                        ArrayRef<Value> arguments,
                                        ArrayRef<ValueInfoProto> outputs,
                                        Location loc) {
  if (nesting.depth > kMaxNesting)
    return emitError(loc) << "functions and subgraphs nest more than "
                          << kMaxNesting
                          << " deep; a function may not call itself";
  if (nesting.depth > 0)
    model.inlinedNodes += graph.nodes.size() + 1;
  if (model.inlinedNodes > kMaxInlinedNodes)
    return emitError(loc)
           << "inlining functions and unrolling loops gives more than "
           << kMaxInlinedNodes << " nodes";

  if (failed(declareNames(graph, arguments, loc)))
    return failure();
  for (const NodeProto &node : graph.nodes)
    if (failed(convert(node)))
      return failure();

  Values results;
  for (const ValueInfoProto &output : outputs) {
    results.push_back(lookup(output.name, loc));
    if (!results.back())
      return failure();
  }
  return results;
}

SmallVector<const ValueInfoProto *> getArguments(const GraphProto &graph) {
  llvm::StringSet<> initialized;
  for (const TensorProto &tensor : graph.initializers)
    initialized.insert(tensor.name);
  for (const SparseTensorProto &tensor : graph.sparseInitializers)
    initialized.insert(tensor.values.name);
  SmallVector<const ValueInfoProto *> arguments;
  for (const ValueInfoProto &input : graph.inputs)
    if (!initialized.contains(input.name))
      arguments.push_back(&input);
  return arguments;
}

FailureOr<SmallVector<Value>> importGraph(
    const GraphProto &graph, int64_t opset, ValueRange arguments,
    const FunctionTable &functions, const aimet::GivenEncodings &encodings,
    const ImportOptions &options, TensorLoader &tensors, OpBuilder &builder) {
  ModelState model{functions, encodings, options, tensors, builder};
  return GraphImporter(model, {opset})
      .import(graph, llvm::to_vector(arguments), graph.outputs,
              builder.getUnknownLoc());
}

} // namespace mlir::precast::onnx
