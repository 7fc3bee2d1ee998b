#include "compiler/import/torch/NodeImporter.h"

#include "compiler/import/torch/Converter.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast::torch {

static constexpr StringLiteral kNeutralArguments =
    "dtype device layout pin_memory memory_format non_blocking copy";

static bool isListed(StringRef list, StringRef word) {
  return llvm::is_contained(llvm::split(list, ' '), word);
}

/// Gives a result the type that the exporter recorded, and checks its shape.
static Value conform(Node &node, Value result, Json output) {
  OpBuilder &types = node.getBuilder().getOpBuilder();
  Symbols &symbols = node.getScope().getSymbols();
  // The recorded formula is in the form that the shapes have.
  if (MaybeExtent size =
          symbols.evaluate(node.getScope().getFormula(getValueName(output)));
      size && size->varies())
    return buildIndex(node.getBuilder(), *size);
  if (StringRef tag = output.getTag(); tag.starts_with("as_sym_"))
    return node.wrap(result).reshape({}).castTo(
        tag == "as_sym_float"
            ? Type(types.getF64Type())
            : types.getIntegerType(tag == "as_sym_int" ? 64 : 1));
  Json metadata = node.getScope().getMetadata(getValueName(output));
  Type type = importScalarType(metadata["dtype"], node.getLoc());
  Value typed = type ? node.getBuilder().castResult(result, type) : nullptr;
  if (!typed)
    return nullptr;
  Extents found = getExtents(typed);
  for (auto [size, extent] : llvm::zip(metadata["sizes"].getItems(), found))
    symbols.learn(size, extent);
  // One extent may have several formulas.
  auto agrees = [](const Extent &lhs, const Extent &rhs) {
    return lhs.getMin() <= rhs.getMax() && rhs.getMin() <= lhs.getMax();
  };
  if (std::optional<Extents> shape = symbols.evaluateAll(metadata["sizes"]);
      shape && !llvm::equal(*shape, found, agrees))
    node.fail("the graph expects a result of shape " +
              graph::formatShape(*shape) + ", but the arguments give " +
              graph::formatShape(found));
  return node.hasFailed() ? nullptr : typed;
}

/// An op such as `reshape` or `to` gives a view where it can, which shows in
/// the type and the strides of its result.
static bool isView(Node &node, Aliasing aliasing, StringRef name,
                   StringRef base) {
  if (aliasing != Aliasing::ViewIfPossible)
    return aliasing == Aliasing::View;
  const Scope &scope = node.getScope();
  std::optional<Layout> own = scope.getLayout(name);
  std::optional<Layout> other = scope.getLayout(base);
  return !node.getInt("copy", 0) &&
         scope.getMetadata(name)["dtype"].getInt() ==
             scope.getMetadata(base)["dtype"].getInt() &&
         (!own || !other || own->walksLike(*other));
}

llvm::StringSet<> findWrittenInputs(ArrayRef<Json> nodes, const Scope &scope,
                                    graph::Builder &builder) {
  llvm::StringSet<> written;
  llvm::StringMap<StringRef> owners;
  for (Json json : nodes) {
    Node node(json, scope, builder);
    StringRef op = getOpName(json);
    const Converter *converter = findConverter(op);
    SmallVector<Json> arguments = node.getArguments();
    if (!converter || arguments.empty())
      continue;
    StringRef first = getValueName(arguments.front());
    StringRef owner = owners.contains(first) ? owners.at(first) : first;
    bool writes = isInPlace(op) && converter->aliasing == Aliasing::None;
    if (writes && !scope.getProducer(owner))
      written.insert(owner);
    for (Json output : getResults(json))
      if (StringRef name = getValueName(output);
          writes || (!op.ends_with("_copy") &&
                     isView(node, converter->aliasing, name, first)))
        owners[name] = owner;
  }
  return written;
}

LogicalResult importNode(Json json, Scope &scope, OpBuilder &opBuilder) {
  graph::Builder builder(opBuilder, NameLoc::get(opBuilder.getStringAttr(
                                        json["name"].getString())));
  Node node(json, scope, builder);
  StringRef op = getOpName(json);
  const Converter &converter = *findConverter(op);
  for (Json input : json["inputs"].getItems())
    if (StringRef name = input["name"].getString();
        !name.empty() && node.has(name) &&
        !isListed(converter.arguments, name) &&
        !isListed(kNeutralArguments, name))
      return emitError(node.getLoc()) << "the argument \"" << name << "\" of "
                                      << op << " is not supported";

  SmallVector<Value> results = {converter.convert(node)};
  if (!results.front() || node.hasFailed())
    return failure();
  llvm::append_range(results, node.furtherResults);
  SmallVector<Json> arguments = node.getArguments();
  StringRef first = arguments.empty() ? "" : getValueName(arguments.front());
  for (auto [index, output] : llvm::enumerate(getResults(json))) {
    StringRef name = getValueName(output);
    Value result =
        index < results.size() && !name.empty() ? results[index] : nullptr;
    if (result) {
      result = conform(node, result, output);
      if (!result)
        return failure();
    }
    // The in-place form of a view, such as `squeeze_`, writes no element.
    if (isInPlace(op) && converter.aliasing == Aliasing::None)
      return scope.defineMutation(name, result, first, builder);
    if (!op.ends_with("_copy") && isView(node, converter.aliasing, name, first))
      scope.defineView(name, result, first);
    else
      scope.define(name, result);
  }
  return success();
}

FailureOr<SmallVector<Value>> importSubgraph(Json graph, ValueRange arguments,
                                             Symbols &symbols,
                                             graph::Builder &builder) {
  Scope scope(graph, symbols);
  std::vector<Json> inputs = graph["inputs"].getItems();
  if (inputs.size() != arguments.size())
    return emitError(builder.getLoc())
           << "its subgraph takes " << inputs.size() << " values, but is given "
           << arguments.size();
  for (auto [input, argument] : llvm::zip(inputs, arguments))
    scope.define(getValueName(input), argument, /*isWritable=*/false);
  for (Json node : graph["nodes"].getItems())
    if (failed(importNode(node, scope, builder.getOpBuilder())))
      return failure();
  SmallVector<Value> results;
  for (Json output : graph["outputs"].getItems())
    if (!results.emplace_back(scope.resolve(output, builder)))
      return failure();
  return results;
}

} // namespace mlir::precast::torch
