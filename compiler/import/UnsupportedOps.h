#ifndef PRECAST_COMPILER_IMPORT_UNSUPPORTEDOPS_H
#define PRECAST_COMPILER_IMPORT_UNSUPPORTEDOPS_H

#include "mlir/IR/Location.h"

#include <map>

namespace mlir::precast {

/// Collects the nodes that have no converter, so that one error lists them all.
class UnsupportedOps {
public:
  void add(const std::string &opType, StringRef nodeName);

  /// Fails, with that error, if any node was added.
  LogicalResult report(Location loc) const;

private:
  std::map<std::string, std::vector<std::string>> nodesByType;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_UNSUPPORTEDOPS_H
