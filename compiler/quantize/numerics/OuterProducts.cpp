#include "compiler/quantize/numerics/OuterProducts.h"

#include "llvm/Support/MathExtras.h"

#include <array>
#include <cstring>
#include <vector>

namespace mlir::precast {

static constexpr size_t kTileRows = 16, kTileColumns = 4;

using Strip = std::array<float, kTileRows>;
using Lanes = float __attribute__((vector_size(sizeof(Strip))));

/// The sums for all the rows of one strip, and a few of another from `first`.
#if defined(__x86_64__) && defined(__GLIBC__)
[[gnu::target_clones("avx2", "default")]]
#endif
static void multiplyStrips(const Strip *rows, const Strip *columns,
                           size_t first, size_t count, Strip *result) {
  Lanes sums[kTileColumns] = {};
  for (size_t index = 0; index < count; ++index) {
    Lanes factors;
    std::memcpy(&factors, &rows[index], sizeof(factors));
    for (size_t column = 0; column < kTileColumns; ++column)
      sums[column] += factors * columns[index][first + column];
  }
  std::memcpy(result, sums, sizeof(sums));
}

void addOuterProducts(llvm::ArrayRef<const float *> starts,
                      llvm::ArrayRef<int64_t> places,
                      llvm::MutableArrayRef<float> products) {
  size_t size = places.size(), count = starts.size();
  std::vector<Strip> strips(llvm::divideCeil(size, kTileRows) * count);
  auto getStrips = [&](size_t row) {
    return strips.data() + row / kTileRows * count;
  };
  for (auto [index, start] : llvm::enumerate(starts))
    for (auto [row, place] : llvm::enumerate(places))
      getStrips(row)[index][row % kTileRows] = start[place];

  for (size_t column = 0; column < size; column += kTileColumns)
    for (size_t row = llvm::alignDown(column, kTileRows); row < size;
         row += kTileRows) {
      Strip tile[kTileColumns];
      multiplyStrips(getStrips(row), getStrips(column), column % kTileRows,
                     count, tile);
      for (size_t x = 0; x < std::min(kTileColumns, size - column); ++x)
        for (size_t y = 0; y < std::min(kTileRows, size - row); ++y)
          products[(column + x) * size + row + y] += tile[x][y];
    }
}

} // namespace mlir::precast
