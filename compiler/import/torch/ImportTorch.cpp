#include "compiler/import/torch/ImportTorch.h"

#include "compiler/import/torch/Converter.h"
#include "compiler/import/torch/Cut.h"
#include "compiler/import/torch/NodeImporter.h"
#include "compiler/import/torch/Weights.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/States.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::precast::torch {

/// A minor version only adds to the schema.
static constexpr int64_t kSchemaMajorVersion = 8;
static constexpr StringLiteral kModelEntry = "models/model.json";

/// For an input that the archive holds, the name that it has there.
static StringRef getStoredName(StringRef kind, Json spec) {
  return llvm::is_contained({"parameter", "buffer", "tensor_constant"}, kind)
             ? spec[(kind + "_name").str()].getString()
             : "";
}

/// For an output that is the new value of such an input, that name.
static StringRef getMutatedName(Json spec) {
  StringRef kind = spec.getTag();
  return kind.consume_back("_mutation") ? getStoredName(kind, spec.getPayload())
                                        : "";
}

namespace {
/// Builds the method's ports, and between them its nodes.
class MethodImporter {
public:
  MethodImporter(Json graph, Weights &weights, Symbols &symbols,
                 ModuleOp module)
      : graph(graph), weights(weights), scope(graph, symbols),
        opBuilder(OpBuilder::atBlockEnd(module.getBody())),
        loc(opBuilder.getUnknownLoc()), builder(opBuilder, loc),
        function(func::FuncOp::create(opBuilder, loc, kDefaultMethod,
                                      opBuilder.getFunctionType({}, {}))) {
    opBuilder.setInsertionPointToStart(function.addEntryBlock());
  }

  /// Before the inputs. A graph that has been functionalized gives the new
  /// values of its buffers as outputs, and any other writes them in place.
  void findStates(Json signature, const ImportOptions &options) {
    for (Json spec : signature["output_specs"].getItems())
      if (StringRef name = getMutatedName(spec); !name.empty())
        stateNames.insert(name);
    llvm::StringSet<> written =
        findWrittenInputs(graph["nodes"].getItems(), scope, builder);
    for (Json spec : signature["input_specs"].getItems()) {
      StringRef name = getStoredName(spec.getTag(), spec.getPayload());
      StringRef value = getValueName(spec.getPayload()["arg"]);
      if (written.contains(value) ||
          (options.sharedStates.count(name.str()) && scope.isUsed(value)))
        stateNames.insert(name);
    }
  }

  LogicalResult importInput(StringRef kind, Json spec) {
    if (kind == "constant_input")
      return importFixedInput(spec["name"].getString(), spec["value"]);
    StringRef name = getValueName(spec["arg"]);
    if (kind == "user_input" && spec["arg"]["as_tensor"])
      return importTensorInput(name);
    if (kind == "user_input" && spec["arg"].getTag().starts_with("as_sym_"))
      return importScalarInput(name, spec["arg"].getTag());
    StringRef stored = getStoredName(kind, spec);
    if (stored.empty())
      return emitError(loc) << "an input of kind \"" << kind
                            << "\" that is not a tensor is not supported";
    Value value = weights.load(stored, scope.getSymbols(), opBuilder);
    if (value && stateNames.contains(stored))
      return addState(name, stored, value);
    scope.define(name, value, /*isWritable=*/false);
    return success(value != nullptr);
  }

  /// Each of `cuts` becomes an output, with the value that its node gave it.
  LogicalResult importNodes(ArrayRef<Json> nodes, ArrayRef<std::string> cuts) {
    if (!cuts.empty() && !states.empty())
      return emitError(loc) << "--output cannot cut a model where it depends "
                               "on the state \""
                            << states.front().first << '"';
    if (failed(scope.getSymbols().requireGuards(builder)))
      return failure();
    llvm::MapVector<StringRef, std::pair<Value, bool>> outputs;
    for (StringRef name : cuts) {
      scope.markUsed(name);
      outputs[name] = {};
    }
    for (Json node : nodes) {
      if (failed(importNode(node, scope, opBuilder)))
        return failure();
      for (Json result : getResults(node))
        if (StringRef name = getValueName(result); outputs.contains(name))
          outputs[name] = {scope.lookup(name, builder), isScalar(result)};
    }
    for (auto [name, output] : outputs)
      if (failed(addOutput(name, output.first, output.second)))
        return failure();
    return success();
  }

  LogicalResult importOutputs(ArrayRef<Json> specs) {
    size_t count = 0;
    for (Json spec : specs) {
      if (auto *state = states.find(getMutatedName(spec));
          state != states.end()) {
        state->second.after = scope.resolve(spec.getPayload()["arg"], builder);
        if (!state->second.after)
          return failure();
        continue;
      }
      Json argument = spec["user_output"]["arg"];
      if (!argument)
        return emitError(loc) << "an output of kind \"" << spec.getTag()
                              << "\" is not supported; a model may change its "
                                 "buffers, but no input";
      size_t index = count++;
      if (argument["as_none"] || argument["as_string"])
        continue;
      std::string name = getValueName(argument).str();
      if (failed(
              addOutput(name.empty() ? "output_" + std::to_string(index) : name,
                        scope.resolve(argument, builder), isScalar(argument))))
        return failure();
    }
    return success();
  }

  LogicalResult finish() {
    for (const auto &[name, state] : states)
      if (failed(addNextState(name, state)))
        return failure();
    if (results.empty())
      return emitError(loc) << "the model has no outputs";
    func::ReturnOp::create(opBuilder, loc, results);
    function.setType(opBuilder.getFunctionType(function.getArgumentTypes(),
                                               ValueRange(results).getTypes()));
    function.setAllResultAttrs(resultPorts);
    return success();
  }

private:
  struct State {
    /// Of its value in the graph.
    StringRef name;
    Value before;
    /// Null unless an output gives it.
    Value after = nullptr;
  };

  static bool isScalar(Json argument) {
    return !argument["as_tensor"] && !argument["name"];
  }

  /// `scalar` is null for a tensor.
  DictionaryAttr describePort(const Twine &name, Attribute scalar) {
    NamedAttrList port;
    port.set(graph::GraphDialect::kNameAttrName, opBuilder.getStringAttr(name));
    if (scalar)
      port.set(graph::GraphDialect::kScalarAttrName, scalar);
    return port.getDictionary(opBuilder.getContext());
  }

  LogicalResult addInput(StringRef name, const graph::Extents &shape, Type type,
                         Attribute scalar = nullptr) {
    unsigned index = function.getNumArguments();
    if (failed(function.insertArgument(index, graph::getTensorType(shape, type),
                                       describePort(name, scalar), loc)))
      return failure();
    scope.define(name, function.getArgument(index), /*isWritable=*/false);
    return success();
  }

  LogicalResult addOutput(StringRef name, Value value, bool isScalar) {
    Attribute scalar = isScalar ? opBuilder.getUnitAttr() : nullptr;
    resultPorts.push_back(
        resultNames.insert(name).second
            ? describePort(name, scalar)
            : describePort(name + "." + Twine(results.size()), scalar));
    results.push_back(value);
    return success(value != nullptr);
  }

  LogicalResult addState(StringRef name, StringRef stored, Value initial) {
    TypedAttr values = graph::getConstantAttr(initial);
    if (!values)
      return emitError(loc) << "the state \"" << stored << "\" must be dense";
    NamedAttrList port(describePort(stored, nullptr));
    port.set(graph::kStateAttrName, values);
    unsigned index = function.getNumArguments();
    if (failed(function.insertArgument(index, initial.getType(),
                                       port.getDictionary(loc.getContext()),
                                       loc)))
      return failure();
    scope.define(name, function.getArgument(index));
    states[stored] = {name, function.getArgument(index)};
    return success();
  }

  LogicalResult addNextState(StringRef name, const State &state) {
    Value next = state.after ? state.after : scope.lookup(state.name, builder);
    if (next == state.before)
      return success();
    NamedAttrList port(describePort(name + ".next", nullptr));
    port.set(graph::kNextStateAttrName, opBuilder.getStringAttr(name));
    resultPorts.push_back(port.getDictionary(loc.getContext()));
    results.push_back(next);
    return success(next != nullptr);
  }

  LogicalResult importTensorInput(StringRef name) {
    Json metadata = scope.getMetadata(name);
    graph::Extents shape = scope.getSymbols()
                               .evaluateAll(metadata["sizes"])
                               .value_or(graph::Extents{-1});
    if (!graph::isValidShape(graph::getBounds(shape)))
      return emitError(loc) << "input \"" << name << "\" cannot have the shape "
                            << graph::formatShape(shape);
    Type type = importScalarType(metadata["dtype"], loc);
    return type ? addInput(name, shape, type) : failure();
  }

  /// The exporter has written its value into the nodes. None and strings have
  /// no port.
  LogicalResult importFixedInput(StringRef name, Json value) {
    TypedAttr fixed;
    if (std::optional<double> real = value["as_float"].getNumber())
      fixed = opBuilder.getF64FloatAttr(*real);
    else if (MaybeInt integer = value["as_int"].getInt())
      fixed = opBuilder.getI64IntegerAttr(*integer);
    else if (MaybeInt truth = value["as_bool"].getInt())
      fixed = opBuilder.getBoolAttr(*truth != 0);
    return fixed ? addInput(name, {}, fixed.getType(), fixed) : success();
  }

  LogicalResult importScalarInput(StringRef name, StringRef tag) {
    if (tag != "as_sym_int")
      return addInput(name, {},
                      tag == "as_sym_float" ? Type(opBuilder.getF64Type())
                                            : opBuilder.getI1Type(),
                      opBuilder.getUnitAttr());
    Json size = graph["sym_int_values"][name];
    MaybeExtent chosen = scope.getSymbols().evaluate(size);
    auto [min, max] = chosen ? std::pair(chosen->getMin(), chosen->getMax())
                             : scope.getSymbols().getRange(size);
    if (failed(addInput(name, {}, opBuilder.getI64Type(),
                        chosen && min == max
                            ? Attribute(opBuilder.getI64IntegerAttr(min))
                            : opBuilder.getDenseI64ArrayAttr({min, max}))))
      return failure();
    if (chosen && !chosen->getSymbolName().empty())
      graph::BindOp::create(opBuilder, loc,
                            opBuilder.getAttr<graph::ExtentsAttr>(*chosen),
                            function.getArguments().back());
    if (chosen && (min == max || !chosen->getSymbolName().empty()))
      scope.define(name, builder.sizes(*chosen, {}), /*isWritable=*/false);
    return success();
  }

  Json graph;
  Weights &weights;
  Scope scope;
  OpBuilder opBuilder;
  Location loc;
  graph::Builder builder;
  func::FuncOp function;
  SmallVector<Value> results;
  SmallVector<DictionaryAttr> resultPorts;
  llvm::StringSet<> resultNames, stateNames;
  llvm::MapVector<StringRef, State> states;
};
} // namespace

static LogicalResult importProgram(Json program, Weights &weights,
                                   const ImportOptions &options,
                                   ModuleOp module) {
  Location loc = module.getLoc();
  Json graph = program["graph_module"]["graph"];
  Json signature = program["graph_module"]["signature"];
  std::vector<Json> nodes = graph["nodes"].getItems();
  std::vector<Json> inputs = signature["input_specs"].getItems();
  if (nodes.size() > kMaxNodes)
    return emitError(loc) << "the model passes the limit of " << kMaxNodes
                          << " nodes";
  bool isCut = !options.outputs.empty();
  if (isCut) {
    llvm::StringSet<> needed;
    auto kept = cutNodes(nodes, options.outputs, needed, loc);
    if (failed(kept))
      return failure();
    nodes = std::move(*kept);
    llvm::erase_if(inputs, [&](Json spec) {
      Json argument = spec.getPayload()["arg"];
      return argument && !needed.contains(getValueName(argument));
    });
  }

  SmallVector<Json> arguments;
  for (Json spec : inputs)
    if (Json argument = spec["user_input"]["arg"])
      arguments.push_back(argument);
  FailureOr<Symbols> symbols = Symbols::bind(program, arguments, options, loc);
  if (failed(symbols))
    return failure();
  MethodImporter method(graph, weights, *symbols, module);
  method.findStates(signature, options);
  for (Json spec : inputs)
    if (failed(method.importInput(spec.getTag(), spec.getPayload())))
      return failure();
  if (failed(checkSupport(nodes, loc)) ||
      failed(method.importNodes(nodes, options.outputs)) ||
      (!isCut &&
       failed(method.importOutputs(signature["output_specs"].getItems()))))
    return failure();
  return method.finish();
}

static LogicalResult checkKind(const Archive &archive, ErrorEmitter complain) {
  if (archive.contains("data.pkl"))
    return complain()
           << "this is a torch.save checkpoint or TorchScript; load it in "
              "PyTorch, and save the model with torch.export.save";
  if (!archive.contains(kModelEntry))
    return complain() << "this zip file is not from torch.export.save, or is "
                         "from an older PyTorch; if it holds a model, unpack "
                         "that, or export it to ONNX";
  FailureOr<StringRef> order = archive.read("byteorder", complain);
  if (succeeded(order) && *order != "little")
    return complain() << "its weights are big-endian";
  return order;
}

OwningOpRef<ModuleOp> importTorch(StringRef path, const MappedFile &file,
                                  const ImportOptions &options,
                                  MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  auto complain = [&] { return emitError(loc) << '"' << path << "\": "; };
  FailureOr<Archive> archive = Archive::open(file, complain);
  if (failed(archive) || failed(checkKind(*archive, complain)))
    return nullptr;
  FailureOr<llvm::json::Value> program =
      archive->readJson(kModelEntry, complain);
  if (failed(program))
    return nullptr;
  int64_t version =
      Json(&*program)["schema_version"]["major"].getInt().value_or(0);
  if (version != kSchemaMajorVersion) {
    complain() << "its schema has version " << version << ", but only "
               << kSchemaMajorVersion << " is supported";
    return nullptr;
  }
  FailureOr<Weights> weights = Weights::open(*archive, complain);
  if (failed(weights))
    return nullptr;

  context->loadDialect<func::FuncDialect, graph::GraphDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  if (failed(importProgram(&*program, *weights, options, *module)))
    return nullptr;
  return module;
}

} // namespace mlir::precast::torch
