#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H

#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/WideSums.h"

namespace mlir::precast::cpu {

/// How the products of a conv or matmul are formed and summed.
struct Arithmetic {
  /// For tiles that multiply a scalar by a vector.
  static Arithmetic forOuterProducts(Operation *op, const Target &target);

  /// For integers that nothing has packed or staged.
  static Arithmetic forPlainIntegers(Operation *op);

  /// The type that the activations must have in memory.
  Type getOperandType(Builder &builder) const {
    return dot ? builder.getIntegerType(dot->operandBits)
               : Type(builder.getF32Type());
  }
  bool pairsRows() const {
    return dot && dot->form == IntegerDot::Form::Matrix;
  }
  int64_t getDepth() const { return dot ? dot->depth : 1; }

  /// Null for fused multiply-adds in f32.
  const IntegerDot *dot = nullptr;
  /// Whether a sum may pass 32 bits. If so, a tile must be flushed before it
  /// has summed more than `maxUnflushed` products.
  bool isWide = false;
  int64_t maxUnflushed = INT64_MAX;
};

/// What becomes of the sums of a conv or matmul: they get the bias, and are
/// rescaled if quantized, on their way to the epilogue.
class SumFinisher {
public:
  SumFinisher(KernelBuilder &kernel, graph::FusionOp fusion);

  /// Adds a constant of i64 to the bias.
  void addToBias(Value constant, Arithmetic arithmetic);
  /// Whether the result may take the place of an operand of the epilogue.
  bool isInPlace() const { return inPlace; }

  /// The bias as a vector of `type`, or null if there is none or it cannot be
  /// held in that type.
  Value loadBias(Type type, Index channel, int64_t width);
  /// A vector of `sums` plus the bias, of which `width` lanes are channels.
  WideSums addBias(WideSums sums, Index channel, int64_t width);
  /// `hasBias` says whether the sums started from the bias.
  void emit(Value sums, bool hasBias, Index row, Index channel);
  void prefetch(Index row, Index channel) { epilogue.prefetch(row, channel); }

private:
  KernelBuilder &kernel;
  Epilogue epilogue;
  Value bias;
  /// Buffers. The coarse one is only for wide sums.
  WideSums extraBias;
  bool keepsSums, inPlace;
  /// For each channel, if the op is quantized.
  Value rescales;
};

/// A block of sums of products that stays in vector registers. It is emitted
/// into its caller's loops, and knows of rows only by their offsets, so they
/// may be any pixels of any image.
class RegisterTile {
public:
  /// The best number of rows, beside `vectors` of weights, to cover `total`.
  static int64_t chooseRows(const Target &target, Arithmetic arithmetic,
                            int64_t vectors, int64_t total);

  /// The rows of the tile that starts at `first`. The last tile repeats a row
  /// to fill up, so that one body serves for all.
  static SmallVector<Index> getRows(Index first, int64_t count, int64_t total);

  /// The sums start at zero.
  RegisterTile(KernelBuilder &kernel, Arithmetic arithmetic, int64_t rows,
               int64_t width);

  int64_t getVectorCount() const { return vectors; }
  /// How many lanes of a vector are channels; the last may have spare ones.
  int64_t getWidth(int64_t vector) const;

  /// A loop through which the sums are carried.
  void loop(Range range, int64_t step, function_ref<void(Index)> body);

  /// One step of a dense reduction: each row's next activations, at its offset
  /// in `input`, times each vector of weights.
  void addOuterProduct(Value input, ArrayRef<Index> rowOffsets,
                       ValueRange weights);
  /// One step for a single vector of sums.
  void addProduct(int64_t row, int64_t vector, Value lhs, Value rhs);

  /// Moves the sums into their wide totals, if there are any.
  void flush();

  Value &getSum(int64_t row, int64_t vector) {
    return sums[row * vectors + vector];
  }

protected:
  KernelBuilder &kernel;
  int64_t lanes, vectors, width;
  /// One for each vector of sums, if the arithmetic is wide. LLVM keeps them on
  /// the stack.
  SmallVector<WideSums> totals;

  /// Between a vector for each row and the 2x2 blocks of a matrix instruction,
  /// in either direction. It does nothing for other arithmetic.
  void exchangeHalves();

private:
  Value loadActivations(Value input, Index offset);
  void addMatrixProducts(Value input, ArrayRef<Index> rowOffsets,
                         ValueRange weights);
  Value accumulate(Value sums, Value lhs, Value rhs);

  Arithmetic arithmetic;
  SmallVector<Value> sums;
};

/// A tile of a kernel's result, which is in registers from the bias to the end
/// of the epilogue.
class OutputTile : public RegisterTile {
public:
  /// The tile covers `width` output channels from `channel` on.
  OutputTile(KernelBuilder &kernel, SumFinisher &finisher,
             Arithmetic arithmetic, int64_t rows, Index channel, int64_t width);

  /// `outputRows` says where each row goes. Prefetching before the reduction
  /// hides the time that the epilogue would wait for memory.
  void prefetch(ArrayRef<Index> outputRows);
  void finish(ArrayRef<Index> outputRows, bool mayRepeat = false);

private:
  /// Leaves the totals, with the bias and in f32, as the sums.
  void roundTotals();

  SumFinisher &finisher;
  Index channel;
  bool hasBias = false;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H
