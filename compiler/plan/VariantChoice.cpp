#include "compiler/plan/VariantChoice.h"

#include "dialects/graph/Reports.h"
#include "dialects/graph/States.h"
#include "llvm/Support/InterleavedRange.h"

namespace mlir::precast {

using namespace program;
using Column = VariantChoice::Column;

/// What a port must have in common with those of other variants.
static auto getKind(Type type, DictionaryAttr attributes) {
  NamedAttrList kept(attributes);
  auto tensor = cast<RankedTensorType>(type);
  auto makeUnit = [&](StringRef key) {
    kept.set(key, UnitAttr::get(type.getContext()));
  };
  if (kept.get(graph::kStateAttrName))
    makeUnit(graph::kStateAttrName);
  bool isFixedInt = tensor.getElementType().isInteger(64) &&
                    isa_and_present<IntegerAttr>(
                        kept.get(graph::GraphDialect::kScalarAttrName));
  if (isFixedInt)
    makeUnit(graph::GraphDialect::kScalarAttrName);
  return std::tuple(tensor.getRank(), tensor.getElementType(), isFixedInt,
                    kept.getDictionary(type.getContext()));
}

static LogicalResult verifyAlike(func::FuncOp function, func::FuncOp lead) {
  auto refuse = [&](const Twine &what) -> LogicalResult {
    return emitError(function.getLoc())
           << "with " << graph::formatDims(graph::getVariantDims(function))
           << " and with " << graph::formatDims(graph::getVariantDims(lead))
           << ", " << what << "; variants may differ only in extents";
  };
  if (function.getNumArguments() != lead.getNumArguments() ||
      function.getNumResults() != lead.getNumResults())
    return refuse("the model has different inputs or outputs");
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (getKind(type, function.getArgAttrDict(index)) !=
        getKind(lead.getArgumentTypes()[index], lead.getArgAttrDict(index)))
      return refuse("input " + Twine(index) + " has another rank or type");
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (getKind(type, function.getResultAttrDict(index)) !=
        getKind(lead.getResultTypes()[index], lead.getResultAttrDict(index)))
      return refuse("output " + Twine(index) + " has another rank or type");
  return success();
}

LogicalResult verifyVariants(const graph::MethodVariants &method) {
  for (func::FuncOp function : ArrayRef(method.functions).drop_back())
    if (failed(verifyAlike(function, method.getLead())))
      return failure();
  return success();
}

NamedAttrList mergeReports(const graph::MethodVariants &method) {
  NamedAttrList attributes(method.getLead()->getDiscardableAttrDictionary());
  attributes.erase(graph::kVariantAttrName);
  MLIRContext *context = method.name.getContext();
  ProgramDialect::ReportAttrHelper helper(context);
  SmallVector<PartitionAttr> partitions;
  SmallVector<FallbackAttr> fallbacks;
  for (func::FuncOp function : method.functions)
    if (ReportAttr report = helper.getAttr(function)) {
      llvm::append_range(partitions, report.getPartitions());
      DenseSet<FallbackAttr> known(fallbacks.begin(), fallbacks.end());
      llvm::copy_if(report.getFallbacks(), std::back_inserter(fallbacks),
                    [&](FallbackAttr each) { return !known.contains(each); });
      attributes.set(helper.getName(),
                     ReportAttr::get(context, partitions, fallbacks));
    }
  return attributes;
}

/// Ascending, and each once.
static Column getDistinct(Column values) {
  llvm::sort(values);
  values.erase(llvm::unique(values), values.end());
  return values;
}

VariantChoice::Port
VariantChoice::describe(ArrayRef<Value> tensors,
                        function_ref<Value(const Column &, size_t)> getExtent) {
  RankedTensorType type = graph::getTensorType(tensors.front());
  graph::Shape shape(type.getShape()), bounds;
  Port port;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Column values = llvm::map_to_vector(
        tensors, [&](Value tensor) { return graph::getShape(tensor)[axis]; });
    if (llvm::all_equal(values))
      continue;
    shape[axis] = ShapedType::kDynamic;
    bounds.push_back(*llvm::max_element(values));
    port.extents.push_back(getExtent(values, axis));
  }
  port.type = BufferType::get(type.getContext(), type.clone(shape), bounds);
  return port;
}

/// The name of the dimension that has these values, or else empty.
StringRef VariantChoice::findDim(const Column &values) const {
  for (NamedAttribute dim : graph::getVariantDims(method.getLead()))
    if (llvm::equal(method.functions, values,
                    [&](func::FuncOp function, int64_t value) {
                      auto own =
                          graph::getVariantDims(function).getAs<IntegerAttr>(
                              dim.getName());
                      return own && own.getInt() == value;
                    }))
      return dim.getName();
  return {};
}

VariantChoice::Port VariantChoice::addInput(ArrayRef<Value> tensors,
                                            StringRef name) {
  return describe(tensors, [&](const Column &values, size_t axis) {
    Value &extent = extents[values];
    if (extent)
      return extent;
    std::string symbol = findDim(values).str();
    if (symbol.empty())
      symbol = (name + ":" + Twine(axis)).str();
    OpBuilder &builder = body.getOpBuilder();
    Column distinct = getDistinct(values);
    extent =
        SymbolOp::create(builder, builder.getUnknownLoc(), builder.getI64Type(),
                         symbol, distinct.front(), distinct.back(),
                         builder.getDenseI64ArrayAttr(distinct));
    criteria.push_back({symbol, values, extent});
    return extent;
  });
}

void VariantChoice::addScalarInput(Value scalar, const Column &values,
                                   StringRef name) {
  criteria.push_back({name.str(), values, scalar});
}

Value VariantChoice::compute(Operator kind, Value lhs, Value rhs) {
  if (!lhs)
    return rhs;
  OpBuilder &builder = body.getOpBuilder();
  return ComputeOp::create(builder, builder.getUnknownLoc(), lhs.getType(),
                           kind, lhs, rhs);
}

Value VariantChoice::compute(Operator kind, Value lhs, int64_t rhs) {
  return compute(kind, lhs,
                 body.createScalar(body.getOpBuilder().getUnknownLoc(), rhs));
}

void VariantChoice::choose() {
  if (method.functions.size() == 1)
    return;
  OpBuilder &builder = body.getOpBuilder();
  Value any;
  for (size_t variant = 0; variant < method.functions.size(); ++variant) {
    // The first that suits wins, should two take the same inputs.
    Value all = any ? compute(Operator::Equal, any, int64_t(0))
                    : body.createScalar(builder.getUnknownLoc(), 1);
    for (const Criterion &each : criteria)
      all =
          compute(Operator::Min, all,
                  compute(Operator::Equal, each.scalar, each.values[variant]));
    flags.push_back(all);
    any = compute(Operator::Max, any, all);
  }
  std::string message = "the inputs suit no variant; it was compiled for";
  for (const Criterion &each : criteria)
    message += " " + each.name + "=" +
               llvm::interleaved(getDistinct(each.values), ",").str();
  CheckOp::create(builder, builder.getUnknownLoc(), any, message);
}

VariantChoice::Port VariantChoice::addOutput(ArrayRef<Value> tensors) {
  return describe(tensors, [&](const Column &values, size_t) {
    Value &extent = extents[values];
    if (!extent)
      for (auto [flag, value] : llvm::zip(flags, values))
        extent =
            compute(Operator::Add, extent, compute(Operator::Mul, flag, value));
    return extent;
  });
}

} // namespace mlir::precast
