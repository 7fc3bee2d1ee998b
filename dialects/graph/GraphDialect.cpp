#include "dialects/graph/Agreement.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/Expansion.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Methods.h"
#include "dialects/graph/Reports.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "runtime/kernels/Attributes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::graph {

static ParseResult parseEncodedType(OpAsmParser &parser, TypedAttr value,
                                    Type &type) {
  type = value.getType();
  if (succeeded(parser.parseOptionalKeyword("as")))
    return parser.parseType(type);
  return success();
}

static void printEncodedType(OpAsmPrinter &printer, Operation *,
                             TypedAttr value, Type type) {
  if (type != value.getType())
    printer << " as " << type;
}

} // namespace mlir::precast::graph

#include "dialects/graph/GraphDialect.cpp.inc"
#include "dialects/graph/GraphEnums.cpp.inc"
#include "dialects/graph/GraphInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/graph/GraphAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/graph/GraphOps.cpp.inc"

namespace mlir::precast::graph {

// An op passes its enum to its kernel as it is.
namespace kernels = ::precast::kernels;
static_assert(int(MathFunction::Atanh) + 1 ==
              int(kernels::MathFunction::Count));
static_assert(int(Comparison::LessEqual) + 1 ==
              int(kernels::Comparison::Count));
static_assert(int(BitOperation::ShiftRight) + 1 ==
              int(kernels::BitOperation::Count));
static_assert(int(Combiner::Replace) + 1 == int(kernels::Combiner::Count));

namespace {
/// Folds any op over constants by its portable kernel.
struct KernelFolder : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  LogicalResult fold(Operation *op, ArrayRef<Attribute> operands,
                     SmallVectorImpl<OpFoldResult> &results) const override {
    auto kernelOp = dyn_cast<KernelOp>(op);
    // Folding these would undo the saving that quantizing made.
    if (!kernelOp || isa<DequantizeOp, DequantizeBlocksOp>(op) ||
        varies(op->getResult(0)) || needsExpansion(op) ||
        !llvm::all_of(operands, [](Attribute operand) {
          return operand && isConstantAttr(operand);
        }))
      return failure();
    TypedAttr folded =
        foldKernel(kernelOp.getKernel(), operands, op->getOperandTypes(),
                   getTensorType(op->getResult(0)));
    if (folded)
      results.push_back(folded);
    return success(folded != nullptr);
  }
};
} // namespace

void GraphDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/graph/GraphAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/graph/GraphOps.cpp.inc"
      >();
  addInterfaces<KernelFolder>();
}

Operation *GraphDialect::materializeConstant(OpBuilder &builder,
                                             Attribute value, Type type,
                                             Location loc) {
  if (!isConstantAttr(value))
    return nullptr;
  return ConstantOp::create(builder, loc, type, cast<TypedAttr>(value));
}

LogicalResult GraphDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  Attribute value = attribute.getValue();
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitError() << "expected " << name << " to be " << what;
  };
  if (name == getBackendsAttrHelper().getName()) {
    auto list = dyn_cast<ArrayAttr>(value);
    return expect(isa<ModuleOp>(op) && list &&
                      llvm::all_of(list, llvm::IsaPred<BackendAttr>),
                  "a list of #graph.backend, on a module");
  }
  if (name == getPlacementAttrHelper().getName() ||
      name == getPinnedAttrHelper().getName())
    return expect(isa<KernelOp>(op) && isa<StringAttr>(value),
                  "a backend's name, on an op with a kernel");
  if (name == getKeptFloatAttrHelper().getName())
    return expect(isa<StringAttr>(value), "a reason");
  if (name == getDeclinedAttrHelper().getName()) {
    auto reasons = dyn_cast<DictionaryAttr>(value);
    return expect(reasons &&
                      llvm::all_of(reasons,
                                   [](NamedAttribute reason) {
                                     return isa<StringAttr>(reason.getValue());
                                   }),
                  "a dictionary of strings");
  }
  bool isMethod = isa<SymbolOpInterface>(op) && !isa<ModuleOp>(op);
  if (name == kVariantAttrName)
    return expect(isa<func::FuncOp>(op) && isVariantAttr(value),
                  "a method's name and its dims, on a function");
  if (name == kEqualizedAttrName)
    return expect(
        isMethod && parseEqualized(value),
        "a list of nodes with finite factors other than 0, on a method");
  if (name == kMultipliesAttrName) {
    auto counts = dyn_cast<DenseI64ArrayAttr>(value);
    return expect(isMethod && counts && counts.size() == 2 && counts[1] >= 0 &&
                      counts[1] <= counts[0],
                  "a count and a part of it, on a method");
  }
  return op->emitError() << "unknown attribute " << name;
}

std::optional<StringRef> BackendAttr::getOption(StringRef key) const {
  auto value = getOptions() ? getOptions().getAs<StringAttr>(key) : nullptr;
  return value ? std::optional(value.getValue()) : std::nullopt;
}

FailureOr<Extents> inferResultShape(Operation *op) {
  SmallVector<ShapedTypeComponents, 1> results;
  if (failed(cast<InferShapedTypeOpInterface>(op).inferReturnTypeComponents(
          op->getContext(), op->getLoc(), op->getOperands(),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
          op->getRegions(), results)))
    return failure();
  auto extents =
      dyn_cast_if_present<ExtentsAttr>(results.front().getAttribute());
  return extents ? extents.getValues() : Extents(results.front().getDims());
}

/// `type`, as it is when each symbol is greatest.
static Type fixAtMax(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  return RankedTensorType::get(
      llvm::map_to_vector(getExtents(tensor),
                          [](const Extent &each) {
                            return std::max<int64_t>(each.evaluateAtMax(), 0);
                          }),
      tensor.getElementType());
}

/// The kernel of a broadcast would take any extent that is equal at the bounds.
static LogicalResult verifyBroadcast(BroadcastOp op) {
  Extents from = getExtents(op.getInput()), to = getExtents(op.getType());
  if (detail::broadcast(from, to) == to)
    return success();
  return op.emitError() << "cannot broadcast " << formatShape(from) << " to "
                        << formatShape(to);
}

LogicalResult detail::verifyKernelOp(Operation *op) {
  if (isa<InferShapedTypeOpInterface>(op)) {
    FailureOr<Extents> expected = inferResultShape(op);
    if (failed(expected))
      return failure();
    Extents found = getExtents(op->getResult(0));
    if (found != *expected)
      return op->emitOpError()
             << "expected a result of shape " << formatShape(*expected)
             << ", found " << formatShape(found);
  }
  SmallVector<Type> operands(op->getOperandTypes()),
      results(op->getResultTypes());
  if (needsExpansion(op))
    for (Type &type : llvm::concat<Type>(operands, results))
      type = getRealType(cast<RankedTensorType>(type));
  if (hasVaryingTypes(op)) {
    if (isa<ReshapeOp>(op))
      return success();
    if (failed(isa<BroadcastOp>(op) ? verifyBroadcast(cast<BroadcastOp>(op))
                                    : verifyAgreement(op)))
      return failure();
    for (Type &type : llvm::concat<Type>(operands, results))
      type = fixAtMax(type);
  }
  return KernelInvocation(cast<KernelOp>(op).getKernel(), operands, results)
      .check([&] { return op->emitError(); });
}

LogicalResult detail::verifyAxis(int64_t axis, const Extents &shape,
                                 std::optional<Location> loc) {
  if (axis >= 0 && axis < static_cast<int64_t>(shape.size()))
    return success();
  return emitOptionalError(loc, "there is no axis ", axis, " in ",
                           formatShape(shape));
}

OpFoldResult detail::foldIfSameType(Operation *op) {
  Value input = op->getOperand(0);
  return input.getType() == op->getResult(0).getType() ? input : nullptr;
}

SmallVector<StringRef> getSourceNames(Location loc) {
  llvm::SetVector<StringRef> names;
  loc->walk([&](Location part) {
    if (auto named = dyn_cast<NameLoc>(part))
      names.insert(named.getName());
    return WalkResult::advance();
  });
  return SmallVector<StringRef>(names.getArrayRef());
}

} // namespace mlir::precast::graph
