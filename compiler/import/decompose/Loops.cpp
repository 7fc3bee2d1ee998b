#include "compiler/import/decompose/Loops.h"

#include "compiler/import/decompose/Axes.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using Values = SmallVector<Value>;

static FailureOr<Values> unroll(graph::Builder &builder, int64_t count,
                                ValueRange initial, Step step) {
  if (failed(verifyStepCount(count, builder.getLoc())))
    return failure();
  Values results(initial);
  SmallVector<Values> stacks;
  for (int64_t number = 0; number < count; ++number) {
    FailureOr<Values> next = step(buildIndex(builder, number), results);
    if (failed(next))
      return failure();
    stacks.resize(next->size() - initial.size());
    for (auto [stack, row] :
         llvm::zip(stacks, llvm::drop_begin(*next, initial.size())))
      stack.push_back(row);
    results.assign(next->begin(), next->begin() + initial.size());
  }
  for (const Values &rows : stacks) {
    results.push_back(stackAlong(builder, rows, 0));
    if (!results.back())
      return failure();
  }
  return results;
}

FailureOr<Values> buildRepeat(graph::Builder &builder, const Extent &count,
                              ValueRange initial, Step step) {
  OpBuilder &ops = builder.getOpBuilder();
  Location loc = builder.getLoc();
  SmallVector<Type> types(initial.getTypes());
  Region region;
  {
    OpBuilder::InsertionGuard guard(ops);
    Block *body = ops.createBlock(&region);
    Value number =
        body->addArgument(RankedTensorType::get({}, ops.getI64Type()), loc);
    body->addArguments(types, SmallVector<Location>(types.size(), loc));
    FailureOr<Values> next = step(number, body->getArguments().drop_front());
    if (failed(next) ||
        !llvm::equal(ValueRange(*next).take_front(types.size()).getTypes(),
                     types))
      return failure();
    for (Value row : llvm::drop_begin(*next, initial.size())) {
      Extents shape = Extents(count).followedBy(getExtents(row));
      if (!graph::isValidShape(graph::getBounds(shape)))
        return failure();
      types.push_back(graph::getTensorType(shape, graph::getElementType(row)));
    }
    graph::YieldOp::create(ops, loc, *next);
  }
  auto loop = graph::RepeatOp::create(ops, loc, types,
                                      graph::getBounds(count).front(), initial);
  loop.getRegion().takeBody(region);
  return Values(loop.getResults());
}

FailureOr<Values> buildSteps(graph::Builder &builder, const Extent &count,
                             ValueRange initial, Step step) {
  if (count.varies()) {
    FailureOr<Values> results = buildRepeat(builder, count, initial, step);
    if (failed(results))
      emitError(builder.getLoc())
          << "a loop of " << count.str() << " steps must keep its shapes";
    return results;
  }
  if (count.getMax() > kMaxStepsWorthUnrolling) {
    // Any error that is not the loop's own comes again below.
    ScopedDiagnosticHandler silence(builder.getLoc().getContext(),
                                    [](Diagnostic &) {});
    if (auto results = buildRepeat(builder, count, initial, step);
        succeeded(results))
      return results;
  }
  return unroll(builder, count.getMax(), initial, step);
}

Value takeStep(graph::Builder &builder, Value input, int64_t axis,
               Value number) {
  FailureOr<graph::ConstantData> known = graph::evaluate(number);
  return failed(known)
             ? gatherAlong(builder, input, axis, number)
             : takeAlong(builder, input, axis, known->getValues<int64_t>()[0]);
}

Value countDown(graph::Builder &builder, Value number, const Extent &count) {
  return builder.binary<graph::SubOp>(buildIndex(builder, count - 1), number);
}

} // namespace mlir::precast
