// Higher-order ops, whose arguments have no names.

#include "compiler/import/torch/Converter.h"
#include "compiler/import/torch/NodeImporter.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::torch {

using Values = SmallVector<Value>;

/// The values of some `Argument`s, with lists flattened.
static FailureOr<Values> resolveAll(Node &node, ArrayRef<Json> arguments) {
  Values values;
  for (Json argument : arguments) {
    std::vector<Json> items = argument.getTag().ends_with("s")
                                  ? argument.getPayload().getItems()
                                  : std::vector<Json>{argument};
    for (Json item : items)
      if (!values.emplace_back(
              node.getScope().resolve(item, node.getBuilder())))
        return failure();
  }
  return values;
}

static FailureOr<Values> call(Node &node, Json subgraph, ValueRange arguments) {
  return importSubgraph(subgraph["as_graph"]["graph"], arguments,
                        node.getScope().getSymbols(), node.getBuilder());
}

static Value toCondition(Node &node, Value value) {
  return node.wrap(value).reshape({}).castTo(
      node.getBuilder().getOpBuilder().getI1Type());
}

/// Fills `region` with a block that takes `types` and yields what `build`
/// gives.
static LogicalResult
buildRegion(Node &node, Region &region, TypeRange types,
            function_ref<FailureOr<Values>(ValueRange)> build) {
  OpBuilder &builder = node.getBuilder().getOpBuilder();
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(
      &region, {}, types, SmallVector<Location>(types.size(), node.getLoc()));
  FailureOr<Values> results = build(block->getArguments());
  if (succeeded(results))
    graph::YieldOp::create(builder, node.getLoc(), *results);
  return results;
}

static TypeRange getYieldedTypes(Region &region) {
  return region.front().getTerminator()->getOperandTypes();
}

/// The condition, the two branches, and their operands.
static Value convertCond(Node &node) {
  SmallVector<Json> arguments = node.getArguments();
  if (arguments.size() != 4)
    return node.fail("expected a condition, two branches and their operands");
  Value condition = toCondition(
      node, node.getScope().resolve(arguments[0], node.getBuilder()));
  FailureOr<Values> operands = resolveAll(node, arguments[3]);
  if (!condition || failed(operands))
    return nullptr;
  // The other branch need not even be valid for these extents.
  if (FailureOr<graph::ConstantData> known = graph::evaluate(condition);
      succeeded(known)) {
    FailureOr<Values> results =
        call(node, arguments[known->getBytes()[0] ? 1 : 2], *operands);
    return failed(results) ? nullptr : node.giveAll(*results);
  }

  Region branches[2];
  for (size_t index : {0, 1})
    if (failed(buildRegion(node, branches[index], {}, [&](ValueRange) {
          return call(node, arguments[1 + index], *operands);
        })))
      return nullptr;
  if (getYieldedTypes(branches[0]) != getYieldedTypes(branches[1]))
    return node.fail("its branches must give the same shapes and types");
  auto choice =
      graph::IfOp::create(node.getBuilder().getOpBuilder(), node.getLoc(),
                          getYieldedTypes(branches[0]), condition);
  choice.getThenRegion().takeBody(branches[0]);
  choice.getElseRegion().takeBody(branches[1]);
  return node.giveAll(Values(choice.getResults()));
}

/// The test, the step, the values that they carry, and those that they share.
static Value convertWhileLoop(Node &node) {
  SmallVector<Json> arguments = node.getArguments();
  if (arguments.size() != 4)
    return node.fail("expected a test, a step and their operands");
  FailureOr<Values> carried = resolveAll(node, arguments[2]);
  FailureOr<Values> shared = resolveAll(node, arguments[3]);
  if (failed(carried) || failed(shared))
    return nullptr;
  auto callOn = [&](Json subgraph, Values values) {
    values.append(*shared);
    return call(node, subgraph, values);
  };
  auto prependTest = [&](FailureOr<Values> values) -> FailureOr<Values> {
    FailureOr<Values> test =
        failed(values) ? values : callOn(arguments[0], *values);
    if (failed(test))
      return failure();
    Value goesOn =
        test->size() == 1 ? toCondition(node, test->front()) : nullptr;
    if (!goesOn)
      return emitError(node.getLoc(), "its test must give one bool");
    values->insert(values->begin(), goesOn);
    return values;
  };

  FailureOr<Values> initial = prependTest(carried);
  if (failed(initial))
    return nullptr;
  SmallVector<Type> types(ValueRange(*initial).getTypes());
  Region step;
  if (failed(buildRegion(node, step, types, [&](ValueRange values) {
        return prependTest(callOn(arguments[1], values.drop_front()));
      })))
    return nullptr;
  if (getYieldedTypes(step) != TypeRange(types))
    return node.fail("its step must keep the shapes and types of its values");
  auto loop = graph::WhileOp::create(node.getBuilder().getOpBuilder(),
                                     node.getLoc(), types, *initial);
  loop.getRegion().takeBody(step);
  return node.giveAll(Values(loop.getResults().drop_front()));
}

/// A `with` block: some settings, the subgraph, and its operands. The types
/// that autocast chose are recorded for each of its nodes.
static Value convertBlock(Node &node) {
  SmallVector<Json> arguments = node.getArguments();
  ArrayRef<Json> rest = ArrayRef(arguments).drop_until(
      [](Json argument) { return static_cast<bool>(argument["as_graph"]); });
  if (rest.empty())
    return node.fail("expected a subgraph");
  FailureOr<Values> operands = resolveAll(node, rest.drop_front());
  FailureOr<Values> results =
      failed(operands) ? operands : call(node, rest.front(), *operands);
  return failed(results) ? nullptr : node.giveAll(*results);
}

ArrayRef<Converter> getControlConverters() {
  static const Converter rows[] = {
      {"higher_order.cond", "", convertCond},
      {"higher_order.while_loop", "", convertWhileLoop},
      {"higher_order.wrap_with_set_grad_enabled "
       "higher_order.wrap_with_autocast",
       "", convertBlock},
  };
  return rows;
}

} // namespace mlir::precast::torch
