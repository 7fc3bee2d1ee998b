#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_EPILOGUE_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_EPILOGUE_H

#include "compiler/backends/cpu/kernels/KernelBuilder.h"
#include "compiler/backends/cpu/kernels/Transcendentals.h"

namespace mlir::precast::cpu {

/// Some neighbouring elements of a tensor, in registers. A quantized element is
/// a float too: its stored value less the zero point.
struct Lanes {
  Floats values;
  /// Quantized values that are within range but not yet whole. Rounding waits
  /// for their use, since storing rounds for free.
  bool needsRounding = false;

  /// The same, but perhaps below the range, or NaN. Some stores take that.
  std::optional<Floats> capped = std::nullopt;
};

/// The pointwise ops of a fusion, and the store of its result. It sees the
/// result as rows of columns, and is emitted for some columns of one row, or
/// of a few, which then lie end to end in a vector.
class Epilogue {
public:
  /// The last `columnAxes` axes make up the columns. Along them, each operand
  /// must be either whole or a single value.
  Epilogue(KernelBuilder &kernel, graph::FusionOp fusion,
           size_t columnAxes = 1);

  /// From now on, results go to a `buffer` of f32, less any zero point. Each is
  /// `shift` further on than it would be in its tensor.
  void divert(Value buffer, const Index &shift) { diversion = {buffer, shift}; }

  /// For a fusion of pointwise ops alone.
  void emit(const Index &row, const Index &column, int64_t width);

  /// `anchor` is what the fusion's one other op computed there. If that is
  /// quantized, it is in units of its scale and has yet to be requantized.
  void emit(Floats anchor, ArrayRef<Index> rows, const Index &column);

  /// The same for an anchor whose result is plain i32.
  void emitSums(Value sums, ArrayRef<Index> rows, const Index &column);
  /// How many rows of `width` columns are best emitted together. One row is a
  /// chain of operations that each wait for the last.
  int64_t countRowsAtOnce(int64_t width) const;

  /// Starts to fetch what `emit` will read and write there, if it is too large
  /// to be in cache.
  void prefetch(const Index &row, const Index &column);

private:
  Index locate(const Index &row, const Index &column) const;
  void moveTo(ArrayRef<Index> rows, const Index &column, int64_t width);
  void emitOps();
  Lanes emitOp(Operation *op);
  Lanes emitQuantizedClamp(graph::ClampOp op);
  Floats emitRealOp(Operation *op);

  Lanes getLanes(Value value);
  Floats loadOperand(Value tensor, const Index &row);
  Floats getCentered(Value value);
  Floats getReal(Value value);
  /// The operand of `op` in units of the scale of its result.
  Floats getRescaled(Operation *op, unsigned operand);
  Floats getScale(Value value);
  Lanes requantize(Floats values, Value result);
  Value toStored(Value result);
  void store(Value stored);

  KernelBuilder &kernel;
  graph::FusionOp fusion;
  graph::Extents shape;
  size_t columnAxes;
  Bits bits;
  struct {
    Value buffer;
    Index shift;
  } diversion;

  // Of the emission in progress.
  SmallVector<Index, 4> rows;
  Index column;
  /// In all the rows.
  int64_t width = 0;
  DenseMap<Value, Lanes> known;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_EPILOGUE_H
