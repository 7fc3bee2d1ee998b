#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H

#include "compiler/backends/cpu/kernels/Arithmetic.h"
#include "compiler/backends/cpu/kernels/WideSums.h"

namespace mlir::precast::cpu {

/// A block of sums of products that stays in vector registers. It is emitted
/// into its caller's loops, and knows of rows only by their offsets, so they
/// may be any pixels of any image.
class RegisterTile {
public:
  /// The best number of vectors for each row, to cover `total` columns.
  static int64_t chooseVectors(const Target &target, int64_t total);

  /// The best number of rows, beside `vectors` of weights, to cover `total`.
  static int64_t chooseRows(const Target &target, Arithmetic arithmetic,
                            int64_t vectors, int64_t total);

  /// The rows of the tile that starts at `first`. The last tile repeats a row
  /// to fill up, so that one body serves for all.
  static SmallVector<Index> getRows(const Index &first, int64_t count,
                                    Index total);
  /// The same in a `block`, which need not be of whole tiles.
  static SmallVector<Index> getRows(const Index &first, int64_t count,
                                    const Blocking &blocks, const Range &block);

  /// The sums start at zero.
  RegisterTile(KernelBuilder &kernel, Arithmetic arithmetic, int64_t rows,
               int64_t width);

  int64_t getRowCount() const { return sums.size() / vectors; }
  int64_t getVectorCount() const { return vectors; }
  /// How many lanes of a vector are channels; the last may have spare ones.
  int64_t getWidth(int64_t vector) const;

  /// A loop through which the sums are carried.
  void loop(const Range &range, int64_t step, function_ref<void(Index)> body);

  using Vectors = SmallVector<Value>;

  /// The weights of the step at a position, and whether a trip of the loop
  /// starts with it.
  using LoadWeights = function_ref<Vectors(Index position, bool startsTrip)>;

  /// A dense reduction, over one of the `parts` of a run. Each row's
  /// activations follow one another in `input`, from its start on. Arithmetic
  /// that pairs rows takes one start instead, in `InterleavedRows`.
  void reduce(Value input, ArrayRef<Index> rowStarts, const Blocking &parts,
              const Index &part, LoadWeights loadWeights);

  /// One step of a dense reduction in f32, where the rows' activations are
  /// neighbours.
  void addOuterProduct(Value input, const Index &offset, ValueRange weights);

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
  Value repeatStep(Value activations, int64_t step);
  void addSteps(Value input, ArrayRef<Index> rowOffsets,
                ArrayRef<Vectors> weights);
  void addShortSums(Value input, ArrayRef<Index> rowOffsets,
                    ArrayRef<Vectors> weights);
  void addMatrixProducts(Value input, const Index &offset, ValueRange weights);
  Value accumulate(Value sums, Value lhs, Value rhs);

  Arithmetic arithmetic;
  SmallVector<Value> sums;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_REGISTERTILE_H
