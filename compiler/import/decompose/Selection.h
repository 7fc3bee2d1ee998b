// Decompositions of ops whose results have a size that depends on the data.
// Each computes for the most that there could be, and then binds a symbol to
// how many there are.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_SELECTION_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_SELECTION_H

#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

/// The size of such a result.
struct Count {
  std::string name;
  /// What the user has promised. A run that finds more fails.
  int64_t limit = INT64_MAX;
};

/// The coordinates of the elements that are not zero, as [rank, count].
Expr buildNonZero(Expr x, const Count &count);

/// The slices along `axis` for which a vector of bools is true. It may be
/// shorter than that axis.
Expr buildCompress(Expr x, int64_t axis, Expr flags, const Count &count);

struct UniqueSlices {
  Expr values;
  /// For each of those: where it first comes, and how often.
  Expr firsts, counts;
  /// For each slice of the input, its place among them.
  Expr inverse;
};

/// The distinct slices along `axis`, ascending or in order of their coming.
UniqueSlices buildUnique(Expr x, int64_t axis, bool isSorted,
                         const Count &count);

/// The operands are those of `graph.suppress_boxes`. It gives [count, 3]: the
/// batch, class and number of each box that is kept.
Expr buildSuppression(Expr boxes, Expr scores, Expr limit, Expr maxOverlap,
                      Expr minScore, const Count &count);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_SELECTION_H
