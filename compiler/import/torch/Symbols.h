#ifndef PRECAST_COMPILER_IMPORT_TORCH_SYMBOLS_H
#define PRECAST_COMPILER_IMPORT_TORCH_SYMBOLS_H

#include "compiler/import/Import.h"
#include "compiler/import/torch/Formula.h"
#include "compiler/import/torch/Schema.h"

namespace mlir::precast::torch {

/// The values that `--dim` gives to the symbols of a program.
///
/// An archive does not record the name of a `torch.export.Dim`. So besides
/// PyTorch's own name, such as "s77", a symbol goes by each place that has it:
/// "x:0" for an axis of an input, and "n" for an int input.
class Symbols {
public:
  /// Fails unless the extents of `inputs`, which are `Argument`s, all become
  /// known, and are ones that the program was exported for.
  static FailureOr<Symbols> bind(Json program, ArrayRef<Json> inputs,
                                 const ImportOptions &options, Location loc);

  /// A `SymInt`, or a list of them. Nothing if one is known only at run time.
  MaybeInt evaluate(Json size) const;
  std::optional<graph::Shape> evaluateAll(Json sizes) const;

  /// The least and the greatest value of a `SymInt` that is a lone symbol.
  std::pair<int64_t, int64_t> getRange(Json size) const;

private:
  struct Place {
    std::string name;
    Json size;
    bool isExtent;
  };

  explicit Symbols(Json program) : program(program) {}

  void addPlaces(Json input);
  LogicalResult assign(StringRef name, int64_t value,
                       const ImportOptions &options, Location loc);
  LogicalResult checkPlaces(const ImportOptions &options, Location loc) const;
  LogicalResult checkGuards(Location loc) const;

  Json program;
  std::vector<Place> places;
  llvm::StringMap<int64_t> values;
};

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_SYMBOLS_H
