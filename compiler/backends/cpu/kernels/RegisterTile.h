#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H

#include "compiler/backends/cpu/kernels/Epilogue.h"

namespace mlir::precast::cpu {

/// How the products of a conv or matmul are formed and summed.
struct Arithmetic {
  /// For tiles that multiply a scalar by a vector.
  static Arithmetic forOuterProducts(Operation *op, const Target &target);

  /// The type that the activations must have in memory.
  Type getOperandType(Builder &builder) const {
    return dot ? builder.getIntegerType(dot->operandBits)
               : Type(builder.getF32Type());
  }
  int64_t getDepth() const { return dot ? dot->depth : 1; }

  /// Null for fused multiply-adds in f32.
  const IntegerDot *dot = nullptr;
};

/// What becomes of the sums of a conv or matmul: they get the bias, and are
/// rescaled if quantized, on their way to the epilogue.
class SumFinisher {
public:
  SumFinisher(KernelBuilder &kernel, graph::FusionOp fusion);

  /// The bias as a vector of `type`, or null if there is none or it cannot be
  /// held in that type.
  Value loadBias(Type type, Index channel, int64_t width);
  /// `hasBias` says whether the sums started from the bias.
  void emit(Value sums, bool hasBias, Index row, Index channel);
  void prefetch(Index row, Index channel) { epilogue.prefetch(row, channel); }

private:
  KernelBuilder &kernel;
  Epilogue epilogue;
  Value bias;
  /// For each channel, if the op is quantized.
  Value rescales;
};

/// A block of sums of products that stays in vector registers from the bias to
/// the end of the epilogue. It is emitted into its caller's loops, and knows of
/// rows only by their offsets, so they may be any pixels of any image.
class RegisterTile {
public:
  /// The best number of rows, beside `vectors` of weights, to cover `total`.
  static int64_t chooseRows(const Target &target, Arithmetic arithmetic,
                            int64_t vectors, int64_t total);

  /// The rows of the tile that starts at `first`. The last tile repeats a row
  /// to fill up, so that one body serves for all.
  static SmallVector<Index> getRows(Index first, int64_t count, int64_t total);

  /// The tile covers `width` output channels from `channel` on.
  RegisterTile(KernelBuilder &kernel, SumFinisher &finisher,
               Arithmetic arithmetic, int64_t rows, Index channel,
               int64_t width);

  int64_t getVectorCount() const { return vectors; }
  /// How many lanes of a vector are channels; the last may have spare ones.
  int64_t getWidth(int64_t vector) const;

  /// A loop through which the sums are carried.
  void loop(Range range, int64_t step, function_ref<void(Index)> body);

  /// One step of a dense reduction: each row's next activations, at its offset
  /// in `input`, times the packed weights of every channel.
  void addOuterProduct(Value input, ArrayRef<Index> rowOffsets, Value weights,
                       Index weightOffset);

  /// One step of a depthwise reduction, in f32.
  void addProduct(int64_t row, int64_t vector, Value lhs, Value rhs);

  /// `outputRows` says where each row goes. Prefetching before the reduction
  /// hides the time that the epilogue would wait for memory.
  void prefetch(ArrayRef<Index> outputRows);
  void finish(ArrayRef<Index> outputRows);

private:
  Value &getSum(int64_t row, int64_t vector) {
    return sums[row * vectors + vector];
  }
  Value loadActivations(Value input, Index offset);
  Value multiplyIntegers(Value lhs, Value rhs);

  KernelBuilder &kernel;
  SumFinisher &finisher;
  Arithmetic arithmetic;
  int64_t lanes, vectors;
  Index channel;
  int64_t width;
  bool hasBias = false;
  SmallVector<Value> sums;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H
