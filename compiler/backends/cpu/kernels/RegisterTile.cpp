#include "compiler/backends/cpu/kernels/RegisterTile.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

/// Each row needs an address register too, and x86-64 has few.
static constexpr int64_t kMaxRows = 8;

/// The runs of a narrow group are too short to pay for a loop.
static constexpr int64_t kMaxUnrolledRun = 8;

/// How many steps of a reduction are emitted together.
static int64_t countJointSteps(const Target &target, Arithmetic arithmetic) {
  if (arithmetic.pairsRows())
    return 2;
  if (!target.multipliesByLane)
    return arithmetic.shortSteps;
  int64_t bytes = arithmetic.dot ? arithmetic.dot->operandBits / 8 : 4;
  return target.getWidth(bytes * arithmetic.getDepth());
}

int64_t RegisterTile::chooseVectors(const Target &target, int64_t total) {
  int64_t needed = llvm::divideCeil(total, target.getLanes());
  // Two for each broadcast keep both multipliers busy. More save loads, if the
  // registers then still hold enough rows, and little is padding.
  if (needed < 2)
    return 1;
  if (needed == 3 && target.vectorRegisters >= 16)
    return 3;
  bool fillsFour = needed % 4 == 0 || needed % 4 == 3 || needed > 16;
  return target.vectorRegisters >= 32 && fillsFour ? 4 : 2;
}

int64_t RegisterTile::chooseRows(const Target &target, Arithmetic arithmetic,
                                 int64_t vectors, int64_t total) {
  int64_t others = (vectors + 1) * arithmetic.shortSteps +
                   (arithmetic.dot ? arithmetic.dot->temporaries : 0);
  // Multiplying by lane, each row holds its activations too.
  int64_t perRow =
      vectors + (target.multipliesByLane && !arithmetic.pairsRows());
  int64_t most = std::clamp<int64_t>((target.vectorRegisters - others) / perRow,
                                     1, kMaxRows);
  int64_t rows = llvm::divideCeil(total, llvm::divideCeil(total, most));
  if (arithmetic.pairsRows())
    return llvm::alignTo(rows, 2);
  // Fewer rows may waste less in the last tile, but load the weights more
  // often.
  auto getCost = [&](int64_t count) {
    return llvm::divideCeil(total, count) *
           (4 * count + (target.multipliesByLane ? 3 : 1));
  };
  return rows > 1 && getCost(rows - 1) < getCost(rows) ? rows - 1 : rows;
}

SmallVector<Index> RegisterTile::getRows(const Index &first, int64_t count,
                                         Index total) {
  bool isWhole = total.getMin() >= 0 && (total % count).is(0);
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t row) {
    return row == 0 || isWhole ? first + row : min(first + row, total - 1);
  });
}

SmallVector<Index> RegisterTile::getRows(const Index &first, int64_t count,
                                         const Blocking &blocks,
                                         const Range &block) {
  return getRows(first, count,
                 blocks.size % count == 0 ? blocks.total : block.end);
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

void RegisterTile::loop(const Range &range, int64_t step,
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
  scatter(kernel.loop(range, step, gather(),
                      [&](const Index &index, ValueRange carried) {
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

/// One step's share of some activations, in every lane.
Value RegisterTile::repeatStep(Value activations, int64_t step) {
  int64_t depth = arithmetic.getDepth();
  auto type = cast<VectorType>(activations.getType());
  // As one 32-bit element, a group is repeated by a single instruction.
  if (depth > 1)
    activations = vector::BitCastOp::create(
        kernel,
        VectorType::get(type.getNumElements() / depth, kernel.getI32Type()),
        activations);
  Value repeated = vector::ShuffleOp::create(kernel, activations, activations,
                                             SmallVector<int64_t>(lanes, step));
  return kernel.createOrFold<vector::BitCastOp>(
      VectorType::get(lanes * depth, type.getElementType()), repeated);
}

Value RegisterTile::accumulate(Value sums, Value lhs, Value rhs) {
  using Form = IntegerDot::Form;
  const IntegerDot &dot = *arithmetic.dot;
  if (dot.form == Form::Products)
    return arith::AddIOp::create(
        kernel, sums, kernel.call(dot.intrinsic, sums.getType(), {lhs, rhs}));
  // Only the last operand can be a lane.
  if (dot.form == Form::Accumulate && kernel.getTarget().multipliesByLane)
    std::swap(lhs, rhs);
  if (dot.form != Form::Multiply)
    return kernel.call(dot.intrinsic, sums.getType(), {sums, lhs, rhs});
  lhs = kernel.extend(lhs, kernel.getI16Type(), 32);
  rhs = kernel.extend(rhs, kernel.getI16Type(), 32);
  return arith::AddIOp::create(kernel, sums,
                               arith::MulIOp::create(kernel, lhs, rhs));
}

void RegisterTile::exchangeHalves() {
  if (!arithmetic.pairsRows())
    return;
  for (int64_t row = 0; row < getRowCount(); row += 2)
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Value upper = getSum(row, vector), lower = getSum(row + 1, vector);
      for (int64_t half : {0, 1})
        getSum(row + half, vector) = vector::ShuffleOp::create(
            kernel, upper, lower,
            ArrayRef<int64_t>{2 * half, 2 * half + 1, 2 * half + 4,
                              2 * half + 5});
    }
}

void RegisterTile::addMatrixProducts(Value input, const Index &offset,
                                     ValueRange weights) {
  int64_t depth = arithmetic.getDepth();
  Vectors pairs;
  for (int64_t row = 0; row < getRowCount(); row += 2)
    pairs.push_back(kernel.load(input, offset + row * depth, 2 * depth));
  // There is no room for all the weights at once.
  for (int64_t vector = 0; vector < vectors; ++vector)
    for (int64_t half : {0, 1}) {
      Value channels =
          kernel.slice(weights[vector], 2 * depth * half, 2 * depth);
      for (auto [index, pair] : llvm::enumerate(pairs))
        addProduct(2 * index + half, vector, pair, channels);
    }
}

void RegisterTile::addShortSums(Value input, ArrayRef<Index> rowOffsets,
                                ArrayRef<Vectors> weights) {
  int64_t depth = arithmetic.getDepth();
  auto type = VectorType::get(2 * lanes, kernel.getI16Type());
  Value ones = kernel.getIntegers(1, type);
  for (auto [row, offset] : llvm::enumerate(rowOffsets)) {
    Vectors activations;
    for (int64_t step : llvm::seq<int64_t>(weights.size()))
      activations.push_back(
          repeatStep(kernel.load(input, offset + step * depth, depth), 0));
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Value total;
      for (auto [lhs, rhs] : llvm::zip(activations, weights)) {
        Value pairs =
            kernel.call(arithmetic.dot->intrinsic, type, {lhs, rhs[vector]});
        total = total ? arith::AddIOp::create(kernel, total, pairs) : pairs;
      }
      Value &sum = getSum(row, vector);
      sum = arith::AddIOp::create(
          kernel, sum,
          kernel.call(kernel.getTarget().wideDot.intrinsic, sum.getType(),
                      {total, ones}));
    }
  }
}

void RegisterTile::addSteps(Value input, ArrayRef<Index> rowOffsets,
                            ArrayRef<Vectors> weights) {
  if (arithmetic.is(IntegerDot::Form::ShortProducts))
    return addShortSums(input, rowOffsets, weights);
  Vectors activations(rowOffsets.size());
  for (auto [step, factors] : llvm::enumerate(weights))
    for (auto [row, offset] : llvm::enumerate(rowOffsets)) {
      if (step == 0)
        activations[row] =
            kernel.load(input, offset, weights.size() * arithmetic.getDepth());
      Value repeated = repeatStep(activations[row], step);
      for (int64_t vector = 0; vector < vectors; ++vector)
        addProduct(row, vector, repeated, factors[vector]);
    }
}

void RegisterTile::addOuterProduct(Value input, const Index &offset,
                                   ValueRange weights) {
  int64_t rows = getRowCount();
  int64_t together = kernel.getTarget().multipliesByLane ? lanes : 1;
  Value activations;
  for (int64_t row = 0; row < rows; ++row) {
    if (row % together == 0)
      activations =
          kernel.load(input, offset + row, std::min(together, rows - row));
    Value repeated = repeatStep(activations, row % together);
    for (int64_t vector = 0; vector < vectors; ++vector)
      addProduct(row, vector, repeated, weights[vector]);
  }
}

void RegisterTile::reduce(Value input, ArrayRef<Index> rowStarts,
                          const Blocking &parts, const Index &part,
                          LoadWeights loadWeights) {
  int64_t depth = arithmetic.getDepth();
  auto addTrip = [&](Index first, int64_t length) {
    if (arithmetic.pairsRows()) {
      for (int64_t step = 0; step < length; step += depth)
        addMatrixProducts(input,
                          rowStarts.front() + (first + step) * getRowCount(),
                          loadWeights(first + step, step == 0));
      return;
    }
    SmallVector<Vectors> weights;
    for (int64_t step = 0; step < length; step += depth)
      weights.push_back(loadWeights(first + step, step == 0));
    addSteps(input,
             llvm::map_to_vector(
                 rowStarts, [&](const Index &start) { return start + first; }),
             weights);
  };
  int64_t trip = depth * countJointSteps(kernel.getTarget(), arithmetic);
  int64_t total = parts.total.getMax();
  if (parts.size < total) {
    trip = std::gcd(trip, std::gcd(parts.size, total));
    return loop(parts.getBlock(part), trip,
                [&](const Index &first) { addTrip(first, trip); });
  }
  // Unrolling a wide tile gains nothing, and LLVM then reassociates its integer
  // sums into more registers than there are.
  int64_t done =
      vectors == 1 && total <= kMaxUnrolledRun ? 0 : total - total % trip;
  loop({0, done}, trip, [&](const Index &first) { addTrip(first, trip); });
  while (done < total) {
    int64_t length =
        std::min<int64_t>(trip, llvm::bit_floor<uint64_t>(total - done));
    addTrip(done, length);
    done += length;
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

} // namespace mlir::precast::cpu
