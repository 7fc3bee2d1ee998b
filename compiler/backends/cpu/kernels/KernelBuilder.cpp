#include "compiler/backends/cpu/kernels/KernelBuilder.h"

#include "compiler/backends/cpu/Names.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "runtime/schema/FileLayout.h"

namespace mlir::precast::cpu {

/// A program states how many items a kernel has. If that varies, the runtime
/// hands out this many shares of them instead.
static constexpr int64_t kMaxShares = 64;

static VectorType getVectorType(Value vector) {
  return cast<VectorType>(vector.getType());
}

KernelBuilder::KernelBuilder(graph::FusionOp fusion, OpBuilder &outside,
                             const Target &target)
    : ImplicitLocOpBuilder(outside.getUnknownLoc(), fusion.getContext()),
      target(target), graphBuilder(outside, fusion.getLoc()),
      function(
          func::FuncOp::create(getLoc(), "kernel", getFunctionType({}, {}))),
      entry(function->addEntryBlock()) {
  // Inputs are inserted before these as they are asked for.
  output = entry->addArgument(
      getBufferType(graph::getTensorType(fusion.getResult(0))), getLoc());
  begin = entry->addArgument(getIndexType(), getLoc());
  end = entry->addArgument(getIndexType(), getLoc());
  scratch = entry->addArgument(MemRefType::get({0}, getI8Type()), getLoc());
  setInsertionPointToStart(entry);
}

MemRefType KernelBuilder::getBufferType(RankedTensorType tensor) {
  Type element = graph::getStorageType(tensor.getElementType());
  if (!element.isF32())
    element = getIntegerType(8 * graph::getElementBytes(element));
  return MemRefType::get(
      graph::getByteSize(tensor) / graph::getElementBytes(element), element);
}

Value KernelBuilder::getInput(Value tensor) {
  unsigned index = llvm::find(inputTensors, tensor) - inputTensors.begin();
  if (index < inputTensors.size())
    return entry->getArgument(index);
  inputTensors.push_back(tensor);
  return entry->insertArgument(
      index, getBufferType(graph::getTensorType(tensor)), getLoc());
}

Value KernelBuilder::getScalar(const graph::Extent &extent) {
  size_t index = llvm::find(scalars, extent) - scalars.begin();
  if (index == scalars.size()) {
    scalars.push_back(extent);
    entry->addArgument(getIndexType(), getLoc());
  }
  return entry->getArguments().take_back(scalars.size())[index];
}

Value KernelBuilder::viewScratch(MemRefType type, int64_t offset) {
  scratch.setType(MemRefType::get(
      std::max(getScratchBytes(), offset + graph::getByteSize(type)),
      getI8Type()));
  InsertionGuard guard(*this);
  setInsertionPointToStart(entry);
  return memref::ViewOp::create(*this, type, scratch,
                                Index(offset).materialize(*this), ValueRange());
}

Value KernelBuilder::allocateScratch(Type elementType, int64_t count) {
  // The first word is the memo.
  int64_t taken = std::max<int64_t>(getScratchBytes(), sizeof(int32_t));
  return viewScratch(MemRefType::get(count, elementType),
                     llvm::alignTo(taken, ::precast::schema::kTensorAlignment));
}

Floats KernelBuilder::getParameter(Value owner, StringRef role, float number,
                                   int64_t width) {
  // The last input, whose size and tensor are known only at the end.
  if (!parameterBuffer)
    parameterBuffer = entry->insertArgument(
        inputTensors.size(), MemRefType::get(1, getF32Type()), getLoc());
  auto [slot, isNew] =
      parameterSlots.try_emplace({owner, role}, parameters.size());
  if (isNew)
    parameters.push_back(number);
  return {loadSplat(parameterBuffer, slot->second, width), *this};
}

void KernelBuilder::addParameterTensor() {
  int64_t count = parameters.size();
  parameterBuffer.setType(MemRefType::get(count, getF32Type()));
  inputTensors.push_back(graphBuilder.constant(parameters, count));
}

OwningOpRef<func::FuncOp> KernelBuilder::finish() {
  func::ReturnOp::create(*this);
  if (parameterBuffer)
    addParameterTensor();
  func::FuncOp kernel = *function;
  kernel.setType(getFunctionType(entry->getArgumentTypes(), {}));
  kernel->setDiscardableAttr(kItemsAttrName, getI64IntegerAttr(items));
  kernel->setDiscardableAttr(kScratchAttrName,
                             getI64IntegerAttr(getScratchBytes()));
  return std::move(function);
}

void KernelBuilder::forEachItem(const Index &count,
                                function_ref<void(Index)> body) {
  items = count.getConstant().value_or(std::min(count.getMax(), kMaxShares));
  auto toItem = [&](Value share) {
    return count.getConstant() ? wrap(share)
                               : (wrap(share) * count + (items - 1)) / items;
  };
  loop({toItem(begin), toItem(end)}, 1, body);
}

Index KernelBuilder::exchangeMemo(const Index &note) {
  // The runtime clears it before a call, unless that has one range.
  Value memo = viewScratch(MemRefType::get({}, getI32Type()), 0);
  Value held = memref::LoadOp::create(*this, memo, ValueRange());
  Value narrow =
      arith::IndexCastOp::create(*this, getI32Type(), note.materialize(*this));
  memref::StoreOp::create(*this, narrow, memo, ValueRange());
  return wrap(arith::IndexCastOp::create(*this, getIndexType(), held));
}

void KernelBuilder::prepareOnce(const Index &item, int64_t group,
                                function_ref<void()> prepare) {
  if (group == 1)
    return prepare();
  Index wanted = item / group + 1;
  Value isOther =
      compare(arith::CmpIPredicate::ne, exchangeMemo(wanted), wanted);
  Value isFirst = compare(arith::CmpIPredicate::eq, item, 0);
  when(arith::OrIOp::create(*this, isFirst, isOther), prepare);
}

void KernelBuilder::loop(const Range &range, int64_t step,
                         function_ref<void(Index)> body) {
  loop(range, step, {}, [&](const Index &index, ValueRange) {
    body(index);
    return Values();
  });
}

KernelBuilder::Values
KernelBuilder::loop(const Range &range, int64_t step, ValueRange initial,
                    function_ref<Values(Index, ValueRange)> body) {
  std::optional<int64_t> first = range.begin.getConstant();
  std::optional<int64_t> last = range.end.getConstant();
  if (first && last && *last - *first <= step)
    return *first < *last ? body(*first, initial) : Values(initial);

  Value lower = range.begin.materialize(*this);
  Value upper = range.end.materialize(*this);
  auto loop = scf::ForOp::create(
      *this, lower, upper, Index(step).materialize(*this), initial,
      [](OpBuilder &, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      *this, body(wrap(loop.getInductionVar()), loop.getRegionIterArgs()));
  return loop.getResults();
}

void KernelBuilder::forEachVector(const Range &range, const Index &total,
                                  int64_t width,
                                  function_ref<void(Index, int64_t)> body) {
  Index rest = total % width, full = total - rest;
  if (full.getMax() > 0)
    loop({range.begin, rest.is(0) ? range.end : min(range.end, full)}, width,
         [&](const Index &offset) { body(offset, width); });
  std::optional<int64_t> count = rest.getConstant();
  if (!count)
    return loop({full, range.end}, 1,
                [&](const Index &offset) { body(offset, 1); });
  if (count == 0)
    return;
  if (range.end.getConstant() && range.end.getConstant() == total.getConstant())
    return body(full, *count);
  when(compare(arith::CmpIPredicate::eq, range.end, total),
       [&] { body(full, *count); });
}

KernelBuilder::Values KernelBuilder::foldVectors(
    const Range &range, const Index &total, int64_t width, ValueRange initial,
    function_ref<Values(Index, int64_t, ValueRange)> body) {
  Index rest = total % width, full = total - rest;
  Values values =
      loop({range.begin, rest.is(0) ? range.end : min(range.end, full)}, width,
           initial, [&](const Index &offset, ValueRange carried) {
             return body(offset, width, carried);
           });
  int64_t count = rest.getConstant().value_or(1);
  if (count == 0)
    return values;
  return loop({full, range.end}, count, values,
              [&](const Index &offset, ValueRange carried) {
                return body(offset, count, carried);
              });
}

Floats
KernelBuilder::foldVectors(const Range &range, const Index &total,
                           int64_t width, Floats initial,
                           function_ref<Floats(Index, int64_t, Floats)> body) {
  Values results = foldVectors(
      range, total, width, initial.get(),
      [&](const Index &offset, int64_t count, ValueRange carried) {
        return Values{body(offset, count, {carried.front(), *this}).get()};
      });
  return {results.front(), *this};
}

void KernelBuilder::when(Value condition, function_ref<void()> body,
                         function_ref<void()> otherwise) {
  auto branch = scf::IfOp::create(*this, condition,
                                  /*withElseRegion=*/bool(otherwise));
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  body();
  if (otherwise) {
    setInsertionPointToStart(branch.elseBlock());
    otherwise();
  }
}

Value KernelBuilder::compare(arith::CmpIPredicate predicate, const Index &lhs,
                             const Index &rhs) {
  Value left = lhs.materialize(*this);
  return arith::CmpIOp::create(*this, predicate, left, rhs.materialize(*this));
}

Index KernelBuilder::select(Value condition, const Index &ifTrue,
                            const Index &ifFalse) {
  Value first = ifTrue.materialize(*this);
  return wrap(arith::SelectOp::create(*this, condition, first,
                                      ifFalse.materialize(*this)));
}

Value KernelBuilder::load(Value buffer, const Index &offset, int64_t width) {
  auto type = VectorType::get(width, getElementTypeOrSelf(buffer));
  return vector::LoadOp::create(*this, type, buffer, offset.materialize(*this));
}

Value KernelBuilder::loadSplat(Value buffer, const Index &offset,
                               int64_t width) {
  Value element =
      memref::LoadOp::create(*this, buffer, offset.materialize(*this));
  return vector::BroadcastOp::create(
      *this, VectorType::get(width, element.getType()), element);
}

void KernelBuilder::store(Value vector, Value buffer, const Index &offset) {
  vector::StoreOp::create(*this, vector, buffer, offset.materialize(*this));
}

void KernelBuilder::prefetch(Value buffer, const Index &offset) {
  memref::PrefetchOp::create(*this, buffer, offset.materialize(*this),
                             /*isWrite=*/false, /*localityHint=*/2,
                             /*isDataCache=*/true);
}

Value KernelBuilder::call(StringRef intrinsic, Type result,
                          ValueRange arguments) {
  return LLVM::CallIntrinsicOp::create(*this, result, getStringAttr(intrinsic),
                                       arguments)
      .getResult(0);
}

Value KernelBuilder::getZeros(Type elementType, int64_t width) {
  return arith::ConstantOp::create(
      *this, getZeroAttr(VectorType::get(width, elementType)));
}

Value KernelBuilder::getIntegers(int64_t number, Type type) {
  auto vector = cast<VectorType>(type);
  APInt bits(vector.getElementTypeBitWidth(), number, /*isSigned=*/true,
             /*implicitTrunc=*/true);
  return arith::ConstantOp::create(*this, DenseElementsAttr::get(vector, bits));
}

Value KernelBuilder::resize(Value vector, int64_t width) {
  VectorType type = getVectorType(vector);
  int64_t present = type.getNumElements();
  if (width == present)
    return vector;
  auto lanes = llvm::map_to_vector(
      llvm::seq(width), [&](int64_t lane) { return std::min(lane, present); });
  return vector::ShuffleOp::create(
      *this, vector, getZeros(type.getElementType(), present), lanes);
}

Value KernelBuilder::slice(Value vector, int64_t first, int64_t count) {
  if (count == getVectorType(vector).getNumElements())
    return vector;
  return vector::ShuffleOp::create(
      *this, vector, vector, llvm::to_vector(llvm::seq(first, first + count)));
}

Value KernelBuilder::concatenate(ValueRange vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  // By halves, which LLVM sees as whole registers.
  size_t half = llvm::bit_ceil(vectors.size()) / 2;
  Value front = concatenate(vectors.take_front(half));
  Value back = concatenate(vectors.drop_front(half));
  int64_t present = getVectorType(front).getNumElements();
  int64_t width = present + getVectorType(back).getNumElements();
  return vector::ShuffleOp::create(*this, front, resize(back, present),
                                   llvm::to_vector(llvm::seq(width)));
}

KernelBuilder::Values KernelBuilder::transpose(Values rows) {
  // Each round swaps the blocks beside the diagonal in squares twice as large.
  int64_t side = rows.size();
  for (int64_t block = 1; block < side; block *= 2) {
    SmallVector<int64_t> upper, lower;
    for (int64_t lane = 0; lane < side; ++lane) {
      upper.push_back(lane & block ? side + lane - block : lane);
      lower.push_back(upper.back() + block);
    }
    for (int64_t row = 0; row < side; ++row) {
      if (row & block)
        continue;
      Value first = rows[row], second = rows[row + block];
      rows[row] = vector::ShuffleOp::create(*this, first, second, upper);
      rows[row + block] =
          vector::ShuffleOp::create(*this, first, second, lower);
    }
  }
  return rows;
}

Value KernelBuilder::extend(Value vector, Type elementType, unsigned bits) {
  Type type = getVectorType(vector).clone(getIntegerType(bits));
  if (type == vector.getType())
    return vector;
  if (graph::getStorageType(elementType).isUnsignedInteger())
    return arith::ExtUIOp::create(*this, type, vector);
  return arith::ExtSIOp::create(*this, type, vector);
}

Floats KernelBuilder::toFloats(Value integers) {
  return {arith::SIToFPOp::create(
              *this, getVectorType(integers).clone(getF32Type()), integers),
          *this};
}

Floats KernelBuilder::toFloats(Value vector, Type elementType) {
  if (graph::getElementBytes(elementType) < 4)
    return toFloats(extend(vector, elementType, 32));
  if (!elementType.isUnsignedInteger())
    return toFloats(vector);
  return {arith::UIToFPOp::create(
              *this, getVectorType(vector).clone(getF32Type()), vector),
          *this};
}

} // namespace mlir::precast::cpu
