#include "dialects/graph/Constants.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "runtime/schema/FileLayout.h"

namespace mlir::precast::program {

static RankedTensorType applyBounds(RankedTensorType tensor,
                                    ArrayRef<int64_t> bounds) {
  graph::Shape shape(tensor.getShape());
  for (int64_t &extent : shape)
    if (ShapedType::isDynamic(extent))
      extent = bounds.consume_front();
  return tensor.clone(shape);
}

RankedTensorType BufferType::getCapacity() const {
  return applyBounds(getTensor(), getBounds());
}

int64_t BufferType::getByteSize() const {
  return graph::getByteSize(getCapacity());
}

LogicalResult BufferType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 RankedTensorType tensor,
                                 ArrayRef<int64_t> bounds) {
  if (bounds.size() != tensor.getNumDynamicDims())
    return emitError() << "expected " << tensor.getNumDynamicDims()
                       << " bounds, found " << bounds.size();
  if (llvm::any_of(bounds, [](int64_t bound) { return bound < 0; }) ||
      !graph::isValidTensor(applyBounds(tensor, bounds)))
    return emitError() << "the runtime cannot hold a buffer of " << tensor;
  return success();
}

Type BufferType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape, bounds;
  Type elementType;
  if (parser.parseLess() || parser.parseDimensionList(shape) ||
      parser.parseType(elementType))
    return nullptr;
  if (succeeded(parser.parseOptionalComma()) &&
      (parser.parseKeyword("bounds") ||
       parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
         return parser.parseInteger(bounds.emplace_back());
       })))
    return nullptr;
  if (parser.parseGreater())
    return nullptr;
  auto emitError = [&] { return parser.emitError(loc); };
  auto tensor = RankedTensorType::getChecked(emitError, shape, elementType);
  return tensor ? getChecked(emitError, parser.getContext(), tensor,
                             ArrayRef(bounds))
                : nullptr;
}

void BufferType::print(AsmPrinter &printer) const {
  printer << '<';
  if (getTensor().getRank() > 0) {
    printer.printDimensionList(getTensor().getShape());
    printer << 'x';
  }
  printer << getTensor().getElementType();
  if (!getBounds().empty())
    printer << ", bounds [" << getBounds() << ']';
  printer << '>';
}

Value getOwner(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewOp>())
    buffer = view.getBase();
  return buffer;
}

LogicalResult InputOp::verify() {
  for (auto [extent, bound] : llvm::zip(getExtents(), getType().getBounds())) {
    auto symbol = extent.getDefiningOp<SymbolOp>();
    if (!symbol)
      return emitOpError("expected each extent to be a program.symbol");
    if (symbol.getMaxAttr().getInt() > bound)
      return emitOpError() << "has a bound of " << bound << ", but "
                           << symbol.getNameAttr() << " reaches "
                           << symbol.getMax();
  }
  return success();
}

LogicalResult OutputOp::verify() {
  if (getResult().use_empty())
    return emitOpError("is never written");
  return success();
}

LogicalResult AllocOp::verify() {
  constexpr size_t alignment = ::precast::schema::kTensorAlignment;
  if (getOffset() && (getOffsetAttr().getInt() < 0 || *getOffset() % alignment))
    return emitOpError() << "expected an offset that is a multiple of "
                         << alignment << ", found " << getOffsetAttr().getInt();
  return success();
}

/// Checks that `part` lies at `offset` within `whole`.
static LogicalResult verifyPart(Operation *op, BufferType part, int64_t offset,
                                BufferType whole) {
  int64_t size = part.getByteSize(), available = whole.getByteSize();
  if (offset < 0 || offset > available - size)
    return op->emitOpError() << "takes " << size << " bytes at " << offset
                             << " from a buffer of " << available;
  int64_t alignment = graph::getElementBytes(part.getTensor().getElementType());
  if (offset % alignment != 0)
    return op->emitOpError() << "expected an offset that is a multiple of "
                             << alignment << ", found " << offset;
  return success();
}

LogicalResult GetStateOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto state = symbols.lookupNearestSymbolFrom<StateOp>(*this, getStateAttr());
  if (!state)
    return emitOpError() << "refers to an unknown state " << getStateAttr();
  return verifyPart(*this, getType(), getOffset(), state.getType());
}

LogicalResult ViewOp::verify() {
  return verifyPart(*this, getType(), getOffset(), getBase().getType());
}

OpFoldResult ViewOp::fold(FoldAdaptor) {
  if (getType() == getBase().getType() && getExtents().empty())
    return getBase();
  auto inner = getBase().getDefiningOp<ViewOp>();
  if (!inner)
    return nullptr;
  setOffset(getOffset() + inner.getOffset());
  getBaseMutable().assign(inner.getBase());
  return getResult();
}

LogicalResult ConstantOp::verify() {
  Type expected = graph::getStorageType(getType().getTensor());
  if (!graph::isConstantAttr(getValue()) || getValue().getType() != expected)
    return emitOpError() << "expected elements of type " << expected;
  return success();
}

} // namespace mlir::precast::program
