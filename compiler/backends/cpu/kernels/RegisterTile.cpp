#include "compiler/backends/cpu/kernels/RegisterTile.h"

#include "compiler/backends/cpu/kernels/Generators.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "runtime/kernels/Arithmetic.h"

namespace mlir::precast::cpu {

/// Each row needs an address register too, and x86-64 has few.
static constexpr int64_t kMaxRows = 8;

static Arithmetic forIntegers(const IntegerDot &dot, SumBounds bounds) {
  if (!bounds.isWide())
    return {&dot};
  // An activation as wide as the operand is staged about the middle of its
  // range.
  int64_t operand = std::min(bounds.input, int64_t(1) << (dot.operandBits - 1));
  return {&dot, /*isWide=*/true, INT32_MAX / (operand * bounds.weight)};
}

Arithmetic Arithmetic::forOuterProducts(Operation *op, const Target &target) {
  if (!graph::isQuantized(op->getOperand(0)))
    return {};
  SumBounds bounds = SumBounds::get(op);
  graph::Encoding weights = graph::Encoding::get(op->getOperand(1));
  bool fitsBytes = weights.isSymmetric() && weights.highest <= INT8_MAX &&
                   bounds.input <= UINT8_MAX && !bounds.isWide();
  return forIntegers(fitsBytes ? target.integerDot : target.wideDot, bounds);
}

Arithmetic Arithmetic::forPlainIntegers(Operation *op) {
  return forIntegers(kPlainMultiply, SumBounds::get(op));
}

SumFinisher::SumFinisher(KernelBuilder &kernel, graph::FusionOp fusion)
    : kernel(kernel), epilogue(kernel, fusion),
      inPlace(!findReusableInputs(fusion).empty()) {
  Operation *op = getAnchor(fusion);
  if (op->getNumOperands() > 2 && !isa<graph::BlockMatMulOp>(op))
    bias = kernel.getInput(op->getOperand(2));
  Value result = op->getResult(0);
  keepsSums = graph::getElementType(result).isInteger(32);
  if (!graph::isQuantized(result))
    return;

  float inputScale = graph::Encoding::get(op->getOperand(0)).getScale();
  graph::Encoding weights = graph::Encoding::get(op->getOperand(1));
  float outputScale = graph::Encoding::get(result).getScale();
  int64_t channels = graph::getShape(result).back();
  auto factors = llvm::map_to_vector(llvm::seq(channels), [&](int64_t channel) {
    return ::precast::kernels::getProductRescale(
        inputScale, weights.getScale(channel), outputScale);
  });
  rescales =
      kernel.getInput(kernel.getGraphBuilder().constant(factors, channels));
}

void SumFinisher::addToBias(Value constant, Arithmetic arithmetic) {
  graph::Builder &builder = kernel.getGraphBuilder();
  auto narrow = [&](Value wide) {
    return kernel.getInput(
        builder.convert<graph::CastOp>(wide, kernel.getI32Type()));
  };
  extraBias.wrapped = narrow(constant);
  if (arithmetic.isWide)
    extraBias.coarse = narrow(builder.binary<graph::DivOp>(
        constant, builder.indices(WideSums::kUnit, {})));
}

WideSums SumFinisher::addBias(WideSums sums, Index channel, int64_t width) {
  auto load = [&](Value buffer) {
    return kernel.resize(kernel.load(buffer, channel, width),
                         kernel.getTarget().getLanes());
  };
  if (bias)
    sums = sums.plus(kernel, WideSums::from(kernel, load(bias)));
  if (extraBias.wrapped)
    sums = sums.plus(kernel, {load(extraBias.wrapped), load(extraBias.coarse)});
  return sums;
}

Value SumFinisher::loadBias(Type type, Index channel, int64_t width) {
  Value sum;
  for (Value part : {bias, extraBias.wrapped})
    if (part && getElementTypeOrSelf(part) == type) {
      Value loaded = kernel.load(part, channel, width);
      sum = sum ? arith::AddIOp::create(kernel, sum, loaded) : loaded;
    }
  return sum;
}

void SumFinisher::emit(Value sums, bool hasBias, Index row, Index channel) {
  int64_t width = cast<VectorType>(sums.getType()).getNumElements();
  // Whole numbers that were summed in f32, to which a bias may be too large to
  // add exactly.
  bool lacksBias = bias && !hasBias;
  if (getElementTypeOrSelf(sums).isF32() && (lacksBias || keepsSums))
    sums = Floats(sums, kernel).toIntegers();
  if (lacksBias)
    sums =
        arith::AddIOp::create(kernel, sums, kernel.load(bias, channel, width));
  if (keepsSums)
    return epilogue.emitSums(sums, row, channel);
  Floats values = getElementTypeOrSelf(sums).isF32() ? Floats(sums, kernel)
                                                     : kernel.toFloats(sums);
  if (rescales)
    values = values * Floats(kernel.load(rescales, channel, width), kernel);
  epilogue.emit(values, row, channel);
}

int64_t RegisterTile::chooseRows(const Target &target, Arithmetic arithmetic,
                                 int64_t vectors, int64_t total) {
  int64_t others =
      vectors + 1 + (arithmetic.dot ? arithmetic.dot->temporaries : 0);
  int64_t most =
      std::min((target.vectorRegisters - others) / vectors, kMaxRows);
  int64_t rows = llvm::divideCeil(total, llvm::divideCeil(total, most));
  if (arithmetic.pairsRows())
    return llvm::alignTo(rows, 2);
  // Fewer rows may waste less in the last tile, but load the weights more
  // often.
  auto getCost = [&](int64_t count) {
    return llvm::divideCeil(total, count) * (4 * count + 1);
  };
  return rows > 1 && getCost(rows - 1) < getCost(rows) ? rows - 1 : rows;
}

SmallVector<Index> RegisterTile::getRows(Index first, int64_t count,
                                         int64_t total) {
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t row) {
    return row > 0 && total % count != 0 ? min(first + row, total - 1)
                                         : first + row;
  });
}

RegisterTile::RegisterTile(KernelBuilder &kernel, Arithmetic arithmetic,
                           int64_t rows, int64_t width)
    : kernel(kernel), lanes(kernel.getTarget().getLanes()),
      vectors(llvm::divideCeil(width, lanes)), width(width),
      arithmetic(arithmetic),
      sums(rows * vectors,
           kernel.getZeros(arithmetic.dot ? kernel.getI32Type()
                                          : Type(kernel.getF32Type()),
                           lanes)) {
  if (arithmetic.isWide)
    totals.assign(sums.size(), {sums.front(), sums.front()});
}

int64_t RegisterTile::getWidth(int64_t vector) const {
  return std::min(lanes, width - vector * lanes);
}

void RegisterTile::loop(Range range, int64_t step,
                        function_ref<void(Index)> body) {
  auto gather = [&] {
    SmallVector<Value> state = sums;
    for (WideSums total : totals)
      state.append({total.wrapped, total.coarse});
    return state;
  };
  auto scatter = [&](ValueRange state) {
    sums = state.take_front(sums.size());
    state = state.drop_front(sums.size());
    for (auto [index, total] : llvm::enumerate(totals))
      total = {state[2 * index], state[2 * index + 1]};
  };
  scatter(
      kernel.loop(range, step, gather(), [&](Index index, ValueRange carried) {
        scatter(carried);
        body(index);
        return gather();
      }));
}

void RegisterTile::flush() {
  for (auto [total, sum] : llvm::zip(totals, sums)) {
    total = total.plus(kernel, WideSums::from(kernel, sum));
    sum = kernel.getZeros(kernel.getI32Type(), lanes);
  }
}

Value RegisterTile::loadActivations(Value input, Index offset) {
  int64_t depth = arithmetic.getDepth();
  if (depth == 1)
    return kernel.loadSplat(input, offset, lanes);
  // Repeat the group as one 32-bit element, which is a single instruction.
  Value group = kernel.load(input, offset, depth);
  Type i32 = kernel.getI32Type();
  Value word =
      vector::BitCastOp::create(kernel, VectorType::get(1, i32), group);
  Value words =
      vector::BroadcastOp::create(kernel, VectorType::get(lanes, i32), word);
  return vector::BitCastOp::create(
      kernel, VectorType::get(lanes * depth, getElementTypeOrSelf(input)),
      words);
}

Value RegisterTile::accumulate(Value sums, Value lhs, Value rhs) {
  using Form = IntegerDot::Form;
  const IntegerDot &dot = *arithmetic.dot;
  auto call = [&](ValueRange arguments) {
    return LLVM::CallIntrinsicOp::create(kernel, sums.getType(),
                                         kernel.getStringAttr(dot.intrinsic),
                                         arguments)
        .getResult(0);
  };
  if (dot.form == Form::Products)
    return arith::AddIOp::create(kernel, sums, call({lhs, rhs}));
  if (dot.form != Form::Multiply)
    return call({sums, lhs, rhs});
  lhs = kernel.extend(lhs, kernel.getI16Type(), 32);
  rhs = kernel.extend(rhs, kernel.getI16Type(), 32);
  return arith::AddIOp::create(kernel, sums,
                               arith::MulIOp::create(kernel, lhs, rhs));
}

void RegisterTile::exchangeHalves() {
  if (!arithmetic.pairsRows())
    return;
  for (int64_t row = 0; row * vectors < int64_t(sums.size()); row += 2)
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Value upper = getSum(row, vector), lower = getSum(row + 1, vector);
      for (int64_t half : {0, 1})
        getSum(row + half, vector) = vector::ShuffleOp::create(
            kernel, upper, lower,
            ArrayRef<int64_t>{2 * half, 2 * half + 1, 2 * half + 4,
                              2 * half + 5});
    }
}

void RegisterTile::addMatrixProducts(Value input, ArrayRef<Index> rowOffsets,
                                     ValueRange weights) {
  int64_t depth = arithmetic.getDepth();
  for (size_t row = 0; row < rowOffsets.size(); row += 2) {
    Value upper = kernel.load(input, rowOffsets[row], depth);
    Value pair = kernel.concatenate(
        {upper, kernel.load(input, rowOffsets[row + 1], depth)});
    for (int64_t vector = 0; vector < vectors; ++vector)
      for (int64_t half : {0, 1}) {
        Value channels = vector::ShuffleOp::create(
            kernel, weights[vector], weights[vector],
            llvm::to_vector(
                llvm::seq(2 * depth * half, 2 * depth * (half + 1))));
        addProduct(row + half, vector, pair, channels);
      }
  }
}

void RegisterTile::addOuterProduct(Value input, ArrayRef<Index> rowOffsets,
                                   ValueRange weights) {
  if (arithmetic.pairsRows())
    return addMatrixProducts(input, rowOffsets, weights);
  for (auto [row, offset] : llvm::enumerate(rowOffsets)) {
    Value activations = loadActivations(input, offset);
    for (int64_t vector = 0; vector < vectors; ++vector)
      addProduct(row, vector, activations, weights[vector]);
  }
}

void RegisterTile::addProduct(int64_t row, int64_t vector, Value lhs,
                              Value rhs) {
  Value &sum = getSum(row, vector);
  if (arithmetic.dot)
    sum = accumulate(sum, lhs, rhs);
  else
    sum = vector::FMAOp::create(kernel, lhs, rhs, sum);
}

OutputTile::OutputTile(KernelBuilder &kernel, SumFinisher &finisher,
                       Arithmetic arithmetic, int64_t rows, Index channel,
                       int64_t width)
    : RegisterTile(kernel, arithmetic, rows, width), finisher(finisher),
      channel(channel) {
  if (arithmetic.isWide)
    return;
  Type type = getElementTypeOrSelf(getSum(0, 0));
  for (int64_t vector = 0; vector < vectors; ++vector) {
    Value bias =
        finisher.loadBias(type, channel + vector * lanes, getWidth(vector));
    hasBias = bias != nullptr;
    for (int64_t row = 0; hasBias && row < rows; ++row)
      getSum(row, vector) = kernel.resize(bias, lanes);
  }
  exchangeHalves();
}

void OutputTile::prefetch(ArrayRef<Index> outputRows) {
  for (Index row : outputRows)
    finisher.prefetch(row, channel);
}

void OutputTile::roundTotals() {
  flush();
  for (auto [index, total] : llvm::enumerate(totals)) {
    int64_t row = index / vectors, vector = index % vectors;
    getSum(row, vector) =
        finisher.addBias(total, channel + vector * lanes, getWidth(vector))
            .toFloats(kernel)
            .get();
  }
  hasBias = true;
}

void OutputTile::finish(ArrayRef<Index> outputRows, bool mayRepeat) {
  if (!totals.empty())
    roundTotals();
  exchangeHalves();
  for (size_t row = 0; row < outputRows.size(); ++row) {
    auto emit = [&] {
      Value joined = kernel.concatenate(ArrayRef(&getSum(row, 0), vectors));
      finisher.emit(kernel.resize(joined, width), hasBias, outputRows[row],
                    channel);
    };
    // In place, a second time would read what the first wrote.
    if (row > 0 && mayRepeat && finisher.isInPlace())
      kernel.when(kernel.compare(arith::CmpIPredicate::ne, outputRows[row],
                                 outputRows[row - 1]),
                  emit);
    else
      emit();
  }
}

} // namespace mlir::precast::cpu
