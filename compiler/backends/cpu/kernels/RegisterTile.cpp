#include "compiler/backends/cpu/kernels/RegisterTile.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "runtime/kernels/Arithmetic.h"

namespace mlir::precast::cpu {

/// Each row needs an address register too, and x86-64 has few.
static constexpr int64_t kMaxRows = 8;

Arithmetic Arithmetic::forOuterProducts(Operation *op, const Target &target) {
  return {graph::isQuantized(op->getResult(0)) ? &target.integerDot : nullptr};
}

SumFinisher::SumFinisher(KernelBuilder &kernel, graph::FusionOp fusion)
    : kernel(kernel), epilogue(kernel, fusion) {
  Operation *op = getAnchor(fusion);
  if (op->getNumOperands() > 2)
    bias = kernel.getInput(op->getOperand(2));
  Value result = op->getResult(0);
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

Value SumFinisher::loadBias(Type type, Index channel, int64_t width) {
  if (!bias || getElementTypeOrSelf(bias) != type)
    return nullptr;
  return kernel.load(bias, channel, width);
}

void SumFinisher::emit(Value sums, bool hasBias, Index row, Index channel) {
  int64_t width = cast<VectorType>(sums.getType()).getNumElements();
  bool isFloat = getElementTypeOrSelf(sums).isF32();
  // Whole numbers that were summed in f32, to which a bias may be too large to
  // add exactly.
  if (bias && !hasBias) {
    Value integers = Floats(sums, kernel).toIntegers();
    sums = arith::AddIOp::create(kernel, integers,
                                 kernel.load(bias, channel, width));
    isFloat = false;
  }
  Floats values = isFloat ? Floats(sums, kernel) : kernel.toFloats(sums);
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

RegisterTile::RegisterTile(KernelBuilder &kernel, SumFinisher &finisher,
                           Arithmetic arithmetic, int64_t rows, Index channel,
                           int64_t width)
    : kernel(kernel), finisher(finisher), arithmetic(arithmetic),
      lanes(kernel.getTarget().getLanes()),
      vectors(llvm::divideCeil(width, lanes)), channel(channel), width(width),
      sums(rows * vectors) {
  Type type = arithmetic.dot ? kernel.getI32Type() : Type(kernel.getF32Type());
  for (int64_t vector = 0; vector < vectors; ++vector) {
    Value bias =
        finisher.loadBias(type, channel + vector * lanes, getWidth(vector));
    hasBias = bias != nullptr;
    Value start =
        bias ? kernel.resize(bias, lanes) : kernel.getZeros(type, lanes);
    for (int64_t row = 0; row < rows; ++row)
      getSum(row, vector) = start;
  }
}

int64_t RegisterTile::getWidth(int64_t vector) const {
  return std::min(lanes, width - vector * lanes);
}

void RegisterTile::loop(Range range, int64_t step,
                        function_ref<void(Index)> body) {
  SmallVector<Value> initial = sums;
  sums =
      kernel.loop(range, step, initial, [&](Index index, ValueRange carried) {
        sums = carried;
        body(index);
        return sums;
      });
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

Value RegisterTile::multiplyIntegers(Value lhs, Value rhs) {
  if (arithmetic.dot->intrinsic.empty())
    return arith::MulIOp::create(kernel, lhs, rhs);
  return LLVM::CallIntrinsicOp::create(
             kernel, VectorType::get(lanes, kernel.getI32Type()),
             kernel.getStringAttr(arithmetic.dot->intrinsic), {lhs, rhs})
      .getResult(0);
}

void RegisterTile::addOuterProduct(Value input, ArrayRef<Index> rowOffsets,
                                   Value weights, Index weightOffset) {
  int64_t packed = lanes * arithmetic.getDepth();
  SmallVector<Value> columns;
  for (int64_t vector = 0; vector < vectors; ++vector) {
    Value loaded = kernel.load(weights, weightOffset + vector * packed, packed);
    columns.push_back(arithmetic.dot
                          ? kernel.extend(loaded, kernel.getI8Type(),
                                          arithmetic.dot->operandBits)
                          : loaded);
  }
  for (auto [row, offset] : llvm::enumerate(rowOffsets)) {
    Value activations = loadActivations(input, offset);
    for (auto [vector, column] : llvm::enumerate(columns)) {
      if (arithmetic.dot)
        getSum(row, vector) = arith::AddIOp::create(
            kernel, getSum(row, vector), multiplyIntegers(activations, column));
      else
        addProduct(row, vector, activations, column);
    }
  }
}

void RegisterTile::addProduct(int64_t row, int64_t vector, Value lhs,
                              Value rhs) {
  Value &sum = getSum(row, vector);
  sum = vector::FMAOp::create(kernel, lhs, rhs, sum);
}

void RegisterTile::prefetch(ArrayRef<Index> outputRows) {
  for (Index row : outputRows)
    finisher.prefetch(row, channel);
}

void RegisterTile::finish(ArrayRef<Index> outputRows) {
  for (auto [row, outputRow] : llvm::enumerate(outputRows)) {
    Value joined = kernel.concatenate(ArrayRef(&getSum(row, 0), vectors));
    finisher.emit(kernel.resize(joined, width), hasBias, outputRow, channel);
  }
}

} // namespace mlir::precast::cpu
