#include "dialects/program/ProgramOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "runtime/core/Operators.h"
#include "runtime/kernels/Kernels.h"

namespace mlir::precast::program {

template <typename CallingOp>
static LogicalResult verifyWritable(CallingOp op) {
  ValueRange outputs = op.getOutputs();
  for (size_t input : op.getReusable())
    if (input >= op.getInputs().size() || outputs.empty())
      return op.emitOpError("expected inputs to reuse for an output");
  for (auto [index, output] : llvm::enumerate(outputs))
    if (isa_and_nonnull<InputOp, ConstantOp>(getOwner(output).getDefiningOp()))
      return op->emitOpError() << "output " << index << " is read-only";
  return success();
}

static SmallVector<Type> getTensorTypes(ValueRange buffers) {
  return llvm::map_to_vector(buffers, [](Value buffer) -> Type {
    return cast<BufferType>(buffer.getType()).getTensor();
  });
}

LogicalResult KernelOp::verify() {
  if (failed(verifyWritable(*this)))
    return failure();
  if (!::precast::kernels::findKernel(getName()))
    return emitError() << "there is no portable kernel " << getNameAttr();
  SmallVector<Type> inputs = getTensorTypes(getInputs());
  SmallVector<Type> outputs = getTensorTypes(getOutputs());
  // The runtime checks the rest, once it knows their extents.
  if (!llvm::all_of(llvm::concat<Type>(inputs, outputs), graph::isValidTensor))
    return success();
  graph::KernelSpec spec{getName(), llvm::to_vector(getInts()),
                         llvm::to_vector<2>(getFloats())};
  return graph::KernelInvocation(spec, inputs, outputs)
      .check([&] { return emitError(); }, getReads().size(),
             getWrites().size());
}

LogicalResult CallOp::verify() { return verifyWritable(*this); }

static LogicalResult verifyDelegate(Operation *op, FlatSymbolRefAttr delegate,
                                    SymbolTableCollection &symbols) {
  if (!symbols.lookupNearestSymbolFrom<DelegateOp>(op, delegate))
    return op->emitOpError() << "refers to an unknown delegate " << delegate;
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyDelegate(*this, getDelegateAttr(), symbols);
}

LogicalResult IsAvailableOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyDelegate(*this, getDelegateAttr(), symbols);
}

OpFoldResult ScalarOp::fold(FoldAdaptor) { return getValueAttr(); }

LogicalResult SymbolOp::verify() {
  if (getMinAttr().getInt() < 0 ||
      getMinAttr().getInt() > getMaxAttr().getInt())
    return emitOpError("expected 0 <= min <= max");
  if (llvm::none_of(getResult().getUsers(), llvm::IsaPred<InputOp>))
    return emitOpError("is not an extent of any input");
  return success();
}

LogicalResult ScalarInputOp::verify() {
  std::optional<ArrayRef<int64_t>> range = getRange();
  if (range && (getKind() != ScalarKind::Int || getFixed() ||
                range->size() != 2 || range->front() > range->back()))
    return emitOpError("expected a range to be the least and greatest values "
                       "of an int that is not fixed");
  return success();
}

using FileOperator = ::precast::schema::Operator;
static_assert(int(Operator::Add) == int(FileOperator::Add) &&
              int(Operator::LessEqual) == int(FileOperator::LessEqual));

OpFoldResult ComputeOp::fold(FoldAdaptor operands) {
  auto lhs = dyn_cast_if_present<IntegerAttr>(operands.getLhs());
  auto rhs = dyn_cast_if_present<IntegerAttr>(operands.getRhs());
  if (!lhs || !rhs)
    return nullptr;
  std::optional<int64_t> result = runtime::evaluate(
      static_cast<FileOperator>(getKind()), lhs.getInt(), rhs.getInt());
  return result ? IntegerAttr::get(getType(), *result) : nullptr;
}

LogicalResult CheckOp::canonicalize(CheckOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_NonZero()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

SuccessorOperands JumpOp::getSuccessorOperands(unsigned) {
  return SuccessorOperands(getValuesMutable());
}

SuccessorOperands BranchOp::getSuccessorOperands(unsigned index) {
  return SuccessorOperands(index == 0 ? getTrueValuesMutable()
                                      : getFalseValuesMutable());
}

LogicalResult BranchOp::canonicalize(BranchOp op, PatternRewriter &rewriter) {
  APInt condition;
  if (!matchPattern(op.getCondition(), m_ConstantInt(&condition)))
    return failure();
  unsigned taken = condition.isZero() ? 1 : 0;
  rewriter.replaceOpWithNewOp<JumpOp>(
      op, op.getSuccessorOperands(taken).getForwardedOperands(),
      op->getSuccessor(taken));
  return success();
}

} // namespace mlir::precast::program
