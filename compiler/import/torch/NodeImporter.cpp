#include "compiler/import/torch/NodeImporter.h"

#include "compiler/import/UnsupportedOps.h"
#include "compiler/import/torch/Converter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::precast::torch {

static constexpr StringLiteral kNeutralArguments =
    "dtype device layout pin_memory memory_format non_blocking copy";

static bool isListed(StringRef list, StringRef word) {
  return llvm::is_contained(llvm::split(list, ' '), word);
}

/// "add" for "torch.ops.aten.add.Tensor"; the targets of others stay whole.
static StringRef getOpName(Json node) {
  StringRef target = node["target"].getString();
  return target.consume_front("torch.ops.aten.") ? target.split('.').first
                                                 : target;
}

static bool isInPlace(StringRef op) {
  return op.ends_with("_") && !op.ends_with("__");
}

static const Converter *findConverter(StringRef op) {
  static const llvm::StringMap<const Converter *> converters = [] {
    llvm::StringMap<const Converter *> all;
    for (ArrayRef<Converter> family :
         {getElementwiseConverters(), getLayerConverters(),
          getMovementConverters(), getReductionConverters()})
      for (const Converter &converter : family)
        for (StringRef name : llvm::split(converter.ops, ' '))
          all[name] = &converter;
    return all;
  }();
  return converters.lookup(op.drop_back(isInPlace(op)));
}

using MaybeInt = std::optional<int64_t>;
using IntOperator = MaybeInt (*)(int64_t, int64_t);

static MaybeInt floorDivide(int64_t a, int64_t b) {
  if (b == 0 || llvm::divideSignedWouldOverflow(a, b))
    return std::nullopt;
  return llvm::divideFloorSigned(a, b);
}

/// Python's operators, as they are applied to sizes.
static IntOperator findIntOperator(StringRef op) {
  static const llvm::StringMap<IntOperator> operators = {
      {"add", llvm::checkedAdd<int64_t>},
      {"sub", llvm::checkedSub<int64_t>},
      {"mul", llvm::checkedMul<int64_t>},
      {"floordiv", floorDivide},
      {"mod",
       [](int64_t a, int64_t b) {
         return b > 0 ? MaybeInt(llvm::mod(a, b)) : std::nullopt;
       }},
      {"eq", [](int64_t a, int64_t b) { return MaybeInt(a == b); }},
      {"ne", [](int64_t a, int64_t b) { return MaybeInt(a != b); }},
      {"lt", [](int64_t a, int64_t b) { return MaybeInt(a < b); }},
      {"le", [](int64_t a, int64_t b) { return MaybeInt(a <= b); }},
      {"gt", [](int64_t a, int64_t b) { return MaybeInt(a > b); }},
      {"ge", [](int64_t a, int64_t b) { return MaybeInt(a >= b); }},
  };
  return op.consume_front("_operator.") ? operators.lookup(op) : nullptr;
}

static bool givesNoTensor(StringRef op) {
  return findIntOperator(op) ||
         isListed("sym_size _assert_scalar _assert_tensor_metadata", op);
}

static LogicalResult evaluateScalarNode(Json json, Node &node, Scope &scope) {
  StringRef op = getOpName(json);
  MaybeInt result = 0;
  if (IntOperator apply = findIntOperator(op)) {
    result = apply(node.getInt("a"), node.getInt("b"));
  } else if (op == "sym_size") {
    Expr tensor = node.get();
    int64_t axis = node.getAxis("dim", tensor.getRank());
    result = node.hasFailed() ? 0 : tensor.getShape()[axis];
  } else if (op == "_assert_scalar" && !node.getInt("self")) {
    node.fail("with these extents: " +
              node.getString("assert_msg", "an assertion fails"));
  }
  if (!result)
    node.fail("a size overflows or is divided by zero");
  for (Json output : json["outputs"].getItems())
    scope.integers[output.getPayload()["as_name"].getString()] =
        result.value_or(0);
  return failure(node.hasFailed());
}

/// Gives a result the type that the exporter recorded, and checks its shape.
static Value conform(Node &node, Value result, Json metadata) {
  Value typed = node.wrap(result).castTo(
      importScalarType(metadata["dtype"], node.getLoc()));
  std::optional<graph::Shape> shape = getConstantInts(metadata["sizes"]);
  if (typed && shape && graph::getShape(typed) != ArrayRef(*shape))
    node.fail("the graph expects a result of shape " +
              graph::formatShape(*shape) + ", but the arguments give " +
              graph::formatShape(graph::getShape(typed)));
  return node.hasFailed() ? nullptr : typed;
}

static LogicalResult importNode(Json json, Json tensorValues, Scope &scope,
                                OpBuilder &opBuilder) {
  graph::Builder builder(opBuilder, NameLoc::get(opBuilder.getStringAttr(
                                        json["name"].getString())));
  Node node(json, tensorValues, scope, builder);
  StringRef op = getOpName(json);
  if (givesNoTensor(op))
    return evaluateScalarNode(json, node, scope);

  const Converter &converter = *findConverter(op);
  for (Json input : json["inputs"].getItems())
    if (StringRef name = input["name"].getString();
        node.has(name) && !isListed(converter.arguments, name) &&
        !isListed(kNeutralArguments, name))
      return emitError(node.getLoc()) << "the argument \"" << name << "\" of "
                                      << op << " is not supported";

  SmallVector<Value> results = {converter.convert(node)};
  if (!results.front() || node.hasFailed())
    return failure();
  llvm::append_range(results, node.furtherResults);
  StringRef first = node.getTensorName(converter.arguments.split(' ').first);
  for (auto [index, name] : llvm::enumerate(node.getResultNames())) {
    Value result = index < results.size() ? results[index] : nullptr;
    if (result) {
      result = conform(node, result, tensorValues[name]);
      if (!result)
        return failure();
    }
    if (isInPlace(op))
      return scope.defineMutation(name, result, first, node.getLoc());
    if (converter.aliasing == Aliasing::View)
      scope.defineView(name, result, first);
    else
      scope.define(name, result);
  }
  return success();
}

LogicalResult importNodes(Json graph, Scope &scope, OpBuilder &builder) {
  std::vector<Json> nodes = graph["nodes"].getItems();
  UnsupportedOps unsupported;
  for (Json node : nodes)
    if (StringRef op = getOpName(node);
        !givesNoTensor(op) && !findConverter(op))
      unsupported.add(node["target"].getString().str(),
                      node["name"].getString());
  if (failed(unsupported.report(builder.getUnknownLoc())))
    return failure();
  return success(llvm::all_of(nodes, [&](Json node) {
    return succeeded(importNode(node, graph["tensor_values"], scope, builder));
  }));
}

} // namespace mlir::precast::torch
