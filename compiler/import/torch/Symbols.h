#ifndef PRECAST_COMPILER_IMPORT_TORCH_SYMBOLS_H
#define PRECAST_COMPILER_IMPORT_TORCH_SYMBOLS_H

#include "compiler/import/Import.h"
#include "compiler/import/torch/Formula.h"
#include "compiler/import/torch/Schema.h"
#include "dialects/graph/Builder.h"

namespace mlir::precast::torch {

/// The extents that the symbols of a program stand for: as `--dim` says, or
/// else the ranges that they were exported for.
///
/// An archive does not record the name of a `torch.export.Dim`. So besides
/// PyTorch's own name, such as "s77", a symbol goes by each place that has it:
/// "x:0" for an axis of an input, and "n" for an int input.
class Symbols {
public:
  /// Fails unless the extents of `inputs`, which are `Argument`s, all become
  /// bounded, and are ones that the program was exported for.
  static FailureOr<Symbols> bind(Json program, ArrayRef<Json> inputs,
                                 const ImportOptions &options, Location loc);

  /// A `SymInt`, or a list of them. Nothing if one depends on the data.
  MaybeExtent evaluate(Json size) const;
  std::optional<graph::Extents> evaluateAll(Json sizes) const;
  /// The same, as they are when each symbol is greatest.
  std::optional<graph::Shape> evaluateAtMax(Json sizes) const;

  /// For a size that depends on the data, once it has an extent.
  void learn(Json size, const graph::Extent &extent);

  /// Has each run check what the exporter assumed of the extents that vary.
  LogicalResult requireGuards(graph::Builder &builder) const;

  const ImportOptions &getOptions() const { return *options; }

  /// The least and the greatest value of a `SymInt` that is a lone symbol.
  std::pair<int64_t, int64_t> getRange(Json size) const;

private:
  struct Place {
    std::string name;
    Json size;
    bool isExtent;
  };

  Symbols(Json program, const ImportOptions &options)
      : program(program), options(&options) {}

  void addPlaces(Json input);
  std::string getName(StringRef symbol) const;
  bool isNode(StringRef name) const;
  LogicalResult assign(StringRef name, DimRange given, Location loc);
  LogicalResult checkPlaces(Location loc);

  Json program;
  const ImportOptions *options;
  std::vector<Place> places;
  llvm::StringMap<DimRange> ranges;
  llvm::StringMap<graph::Extent> values;
};

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_SYMBOLS_H
