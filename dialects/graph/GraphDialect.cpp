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
