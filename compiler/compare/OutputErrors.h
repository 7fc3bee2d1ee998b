#ifndef PRECAST_COMPILER_COMPARE_OUTPUTERRORS_H
#define PRECAST_COMPILER_COMPARE_OUTPUTERRORS_H

#include "compiler/compare/ErrorSums.h"
#include "compiler/compare/Parts.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "runtime/core/Value.h"

namespace mlir::precast {

/// The figures for an output, or for one part of a concatenated one.
struct OutputError {
  /// The output's name, or for a part as in "boxes, part 2 (/head/Sigmoid)".
  std::string name;
  /// The node or input that made a part.
  std::string source;
  /// See ErrorSums.
  double sqnr = 0, cosine = 0;
  /// The share of rows whose greatest element is in the same place; for plain
  /// integers, of equal elements. Nothing if there is no choice to agree on.
  std::optional<double> top1;
  std::vector<OutputError> parts = {};
};

/// Compares the outputs of two forms of a model, over any number of samples.
class OutputErrors {
public:
  /// `method` is the simplified float model, and need not outlive this.
  explicit OutputErrors(func::FuncOp method);

  /// Both start with the method's results, in any type and encoding.
  void add(ArrayRef<::precast::runtime::Value> expected,
           ArrayRef<::precast::runtime::Value> actual);

  /// Forgets the samples.
  void reset();

  std::vector<OutputError> getResults() const;

  /// The output or part with the lowest SQNR. Plain integers, which are mostly
  /// indices, count only if there is nothing else.
  OutputError getWorst() const;

private:
  struct Tally {
    OutputError summarize(std::string name) const;

    ErrorSums sums;
    uint64_t choices = 0, agreements = 0;
  };

  struct Output {
    void add(const runtime::Value &wanted, const runtime::Value &found);
    void addRow(ArrayRef<double> expected, ArrayRef<double> actual,
                size_t first, size_t length, size_t stride);

    std::string name;
    bool isReal;
    /// Along which the greatest element is sought.
    std::optional<size_t> classAxis;
    Parts parts;
    /// For the whole, and then for each part.
    std::vector<Tally> tallies;
  };

  std::vector<Output> outputs;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_OUTPUTERRORS_H
