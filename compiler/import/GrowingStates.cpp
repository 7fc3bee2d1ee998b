#include "compiler/import/GrowingStates.h"

#include "compiler/import/decompose/Indexing.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

using namespace graph;

namespace {
struct Growth {
  size_t axis = 0;
  /// The whole buffer.
  RankedTensorType type;
  /// The state that says how much of it is filled.
  StringAttr length;
};

using Growths = llvm::MapVector<StringAttr, Growth>;
} // namespace

/// `shared` has the lengths so far, by their symbols.
static FailureOr<Growth> findGrowth(ArrayRef<StateUse> uses,
                                    const StateUse &reader,
                                    llvm::StringMap<StringAttr> &shared) {
  auto refuse = [&] {
    return emitError(reader.getFunction().getLoc())
           << "the state \"" << reader.name.getValue() << "\" is "
           << formatShape(getExtents(reader.before));
  };
  Extents shape = getExtents(reader.before);
  Growth growth;
  growth.axis =
      llvm::find_if(shape, std::mem_fn(&Extent::varies)) - shape.begin();
  Extent filled = shape[growth.axis];
  int64_t capacity = 0;
  shape[growth.axis] = 0;
  if (shape.varies() || filled.getSymbolName().empty() || filled.getMin() != 0)
    return refuse() << "; a state may vary along one axis, from 0, as with "
                       "--dim NAME=0..N";
  for (const StateUse &use : uses)
    for (Value value : {Value(use.before),
                        use.after ? use.after->get() : Value(use.before)}) {
      Extents own = getExtents(value);
      if (own.size() == shape.size())
        capacity =
            std::max(capacity, std::exchange(own[growth.axis], 0).getMax());
      if (own != shape ||
          getElementType(value) != getElementType(reader.before))
        return refuse() << " of " << getElementType(reader.before)
                        << ", but also " << formatShape(getExtents(value))
                        << " of " << getElementType(value)
                        << "; only its length may change";
    }
  shape[growth.axis] = capacity;
  growth.type = getTensorType(shape, getElementType(reader.before));
  growth.length =
      shared
          .try_emplace(
              filled.getSymbolName(),
              StringAttr::get(reader.name.getContext(),
                              "length(" + reader.name.getValue() + ")"))
          .first->second;
  return growth;
}

namespace {
/// Rewrites the growing states of one function.
class GrowthRewriter {
public:
  explicit GrowthRewriter(func::FuncOp function)
      : function(function), ops(function.getContext()),
        builder(ops, function.getLoc()) {}

  LogicalResult rewrite(const StateUse &use, const Growth &growth);
  /// Adds the lengths to the function's results.
  LogicalResult finish();

private:
  struct Length {
    Value before;
    std::optional<Extent> read, written;
  };

  FailureOr<Length *> getLength(StringAttr name);
  LogicalResult read(const Extent &filled, Length &length);
  Value write(Value buffer, Value update, const Extent &start, size_t axis);
  Value takeFirst(Value buffer, const Extents &shape) {
    return builder.slice(buffer, Shape(shape.size(), 0), Shape(shape.size(), 1),
                         shape);
  }

  func::FuncOp function;
  OpBuilder ops;
  graph::Builder builder;
  llvm::MapVector<StringAttr, Length> lengths;
  /// The model's own first op, before which each length is read.
  Operation *first = &function.front().front();
};
} // namespace

FailureOr<GrowthRewriter::Length *> GrowthRewriter::getLength(StringAttr name) {
  Length &length = lengths[name];
  if (length.before)
    return &length;
  unsigned index = function.getNumArguments();
  if (failed(function.insertArgument(
          index, RankedTensorType::get({}, ops.getI64Type()),
          ops.getDictionaryAttr({{GraphDialect::kNameAttrName, name},
                                 {kStateAttrName, ops.getUnitAttr()}}),
          function.getLoc())))
    return failure();
  length.before = function.getArgument(index);
  return &length;
}

LogicalResult GrowthRewriter::read(const Extent &filled, Length &length) {
  bool isGiven =
      llvm::any_of(function.getArguments(), [&](BlockArgument input) {
        return !isStateArgument(function, input.getArgNumber()) &&
               llvm::is_contained(getExtents(input), filled);
      });
  if (!length.read && isGiven) {
    FailureOr<Extent> stored =
        builder.bind(length.before, filled.getSymbolName(), kMaxElements);
    if (failed(stored))
      return failure();
    length.read = *stored;
  } else if (!length.read) {
    BindOp::create(ops, function.getLoc(), ops.getAttr<ExtentsAttr>(filled),
                   length.before);
    length.read = filled;
  }
  return builder.require(*length.read, filled,
                         filled.str() + " must be the length of the state");
}

Value GrowthRewriter::write(Value buffer, Value update, const Extent &start,
                            size_t axis) {
  Extents shape = getExtents(update);
  Value positions = builder.binary<AddOp>(
      buildPositions(builder, shape[axis], shape.size() - axis - 1),
      buildIndex(builder, start));
  return buildScatterElements(builder, buffer,
                              builder.broadcast(positions, shape), update, axis,
                              ScatterReduction::Replace);
}

LogicalResult GrowthRewriter::rewrite(const StateUse &use,
                                      const Growth &growth) {
  FailureOr<Length *> length = getLength(growth.length);
  if (failed(length))
    return failure();
  BlockArgument buffer = use.before;
  Extents shape = getExtents(buffer);
  auto readers = llvm::to_vector(llvm::make_pointer_range(buffer.getUses()));
  buffer.setType(growth.type);
  Value past;
  if (!readers.empty()) {
    ops.setInsertionPoint(first);
    past = succeeded(read(shape[growth.axis], **length))
               ? takeFirst(buffer, shape)
               : nullptr;
    if (!past)
      return failure();
    for (OpOperand *reader : readers)
      reader->set(past);
  }
  if (!use.after)
    return success();

  Value present = use.after->get(), next;
  shape = getExtents(present);
  if (auto concat = present.getDefiningOp<ConcatOp>();
      concat && concat.getAxis() == growth.axis &&
      concat.getInputs().size() > 1 && concat.getInputs().front() == past) {
    ops.setInsertionPointAfter(concat);
    next = write(buffer,
                 builder.concat(concat.getInputs().drop_front(), growth.axis),
                 getExtents(past)[growth.axis], growth.axis);
    Value filled = takeFirst(next, shape);
    if (!filled)
      return failure();
    present.replaceAllUsesWith(filled);
  } else {
    ops.setInsertionPoint(use.after->getOwner());
    next = write(buffer, present, 0, growth.axis);
  }
  if (!next)
    return failure();
  use.after->set(next);
  std::optional<Extent> &written = (*length)->written;
  written = written.value_or(shape[growth.axis]);
  ops.setInsertionPoint(use.after->getOwner());
  return builder.require(*written, shape[growth.axis],
                         "states that start with one length must grow alike");
}

LogicalResult GrowthRewriter::finish() {
  Operation *terminator = function.front().getTerminator();
  ops.setInsertionPoint(terminator);
  for (auto &[name, length] : lengths) {
    if (!length.written)
      continue;
    Value after = buildIndex(builder, *length.written);
    if (failed(function.insertResult(
            function.getNumResults(), after.getType(),
            ops.getDictionaryAttr({{GraphDialect::kNameAttrName, name},
                                   {kNextStateAttrName, name}}))))
      return failure();
    terminator->insertOperands(terminator->getNumOperands(), after);
  }
  function.setType(ops.getFunctionType(function.front().getArgumentTypes(),
                                       terminator->getOperandTypes()));
  return success();
}

LogicalResult boundGrowingStates(ModuleOp module) {
  Growths growths;
  llvm::StringMap<StringAttr> shared;
  for (const auto &[name, uses] : getStates(module)) {
    // A method that only writes the state has an argument that nothing reads.
    const StateUse *reader = llvm::find_if(uses, [](const StateUse &use) {
      return varies(use.before) && !use.before.use_empty();
    });
    if (reader == uses.end())
      continue;
    FailureOr<Growth> growth = findGrowth(uses, *reader, shared);
    if (failed(growth))
      return failure();
    growths[name] = *growth;
  }
  if (growths.empty())
    return success();
  for (auto function : module.getOps<func::FuncOp>()) {
    SmallVector<StateUse> uses = getStateUses(function);
    if (uses.empty())
      continue;
    GrowthRewriter rewriter(function);
    for (const StateUse &use : uses)
      if (auto *found = growths.find(use.name);
          found != growths.end() &&
          failed(rewriter.rewrite(use, found->second)))
        return failure();
    if (failed(rewriter.finish()))
      return failure();
  }
  return success();
}

} // namespace mlir::precast
