#include "compiler/backends/cpu/kernels/OutputTile.h"

namespace mlir::precast::cpu {

OutputTile::OutputTile(KernelBuilder &kernel, SumFinisher &finisher,
                       Arithmetic arithmetic, int64_t rows,
                       const Index &channel, int64_t width)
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
  for (const Index &row : outputRows)
    finisher.getEpilogue().prefetch(row, channel);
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
  size_t count = finisher.getEpilogue().countRowsAtOnce(width);
  for (size_t row = 0; row < outputRows.size(); row += count) {
    count = std::min(count, llvm::bit_floor(outputRows.size() - row));
    auto emit = [&] {
      Value joined =
          kernel.concatenate(ArrayRef(&getSum(row, 0), count * vectors));
      finisher.emit(kernel.resize(joined, count * width), hasBias,
                    outputRows.slice(row, count), channel);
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
