#ifndef PRECAST_COMPILER_IMPORT_DIMENSIONS_H
#define PRECAST_COMPILER_IMPORT_DIMENSIONS_H

#include "compiler/import/Import.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace mlir::precast {

/// Gives a model's symbolic dimensions the extents that the user chose.
class DimensionBinder {
public:
  explicit DimensionBinder(const ImportOptions &options) : options(options) {}

  /// The extent of `symbol`. It means nothing unless `verify` then succeeds.
  graph::Extent bind(const std::string &symbol);

  bool knows(const std::string &symbol) const {
    return symbols.contains(symbol);
  }

  /// Lets `--dim` name something that needs no extent from it.
  void allow(const std::string &name) { optional.insert(name); }

  /// Reports the options that named no symbol, or else the symbols left open.
  LogicalResult verify(Location loc) const;

private:
  const ImportOptions &options;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      symbols;
  std::set<std::string> optional;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DIMENSIONS_H
