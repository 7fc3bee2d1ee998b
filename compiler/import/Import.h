#ifndef PRECAST_COMPILER_IMPORT_IMPORT_H
#define PRECAST_COMPILER_IMPORT_IMPORT_H

#include "compiler/import/ModelOptions.h"
#include "dialects/graph/Extent.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <map>
#include <set>

namespace mlir::precast {

struct ImportOptions {
  /// A symbol for a dimension that has this range.
  graph::Extent getExtent(StringRef name, DimRange range) const {
    return graph::Extent::getSymbol(
        name, range.low, name == singleSymbol ? range.low : range.high);
  }
  /// The most entries that the user allows a result whose size depends on data.
  int64_t getLimit(const std::string &name) const {
    auto found = dims.find(name);
    return found == dims.end() ? INT64_MAX : found->second.high;
  }

  /// The extents that each symbolic dimension is to have.
  std::map<std::string, DimRange> dims;
  /// Tensors at which to cut the model. Empty for its own outputs.
  std::vector<std::string> outputs;
  /// Is told of each further file that the model refers to. It may be null.
  std::function<void(StringRef path)> onExternalFile;
  /// A file of AIMET's encodings for an ONNX model, or empty.
  std::string aimetEncodings = {};
  /// Is told of each of `dims` that the model does not have. If it is null,
  /// such a one is an error.
  std::function<void(StringRef name)> onForeignDim = nullptr;
  /// Buffers of a .pt2 that are states even if this model never changes them.
  std::set<std::string> sharedStates = {};
  /// A symbol that is to have just the least extent of its range, or empty.
  std::string singleSymbol = {};
};

/// Reads an ONNX model, a PyTorch .pt2 or MLIR text into a verified module.
/// Weights stay in the model's files, which are mapped for as long as the
/// context lives. Null after one error has been reported.
OwningOpRef<ModuleOp> importModel(StringRef path, const ImportOptions &options,
                                  MLIRContext *context);

/// Prints a line for each ONNX op that a model may have, with its opsets.
void printOperators(raw_ostream &stream);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_IMPORT_H
