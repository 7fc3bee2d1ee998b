#ifndef PRECAST_COMPILER_EXPORT_AIMETGRAPH_H
#define PRECAST_COMPILER_EXPORT_AIMETGRAPH_H

#include "compiler/export/OnnxGraph.h"
#include "compiler/import/aimet/EncodingsFile.h"

namespace mlir::precast {

/// A graph of floats, with the encodings of its tensors kept beside it.
class AimetGraph : public OnnxGraph {
public:
  void define(Value value, StringRef tensor, const Layout &layout) override;
  LogicalResult addQuantized(Operation *op) override;

  const aimet::Encodings &getEncodings() const { return encodings; }
  /// Weights whose encoding AIMET has no words for, or null.
  Value getInexpressible() const { return inexpressible; }

private:
  StringRef addOnDemand(Value value, const Layout &layout) override;
  StringRef addTranspose(Value value, StringRef tensor,
                         ArrayRef<int64_t> permutation) override;
  void addAlias(Value value, StringRef name) override;
  void copyEncoding(StringRef from, StringRef to);

  aimet::Encodings encodings;
  /// Those that several ops read, and so cannot be rounded for one of them.
  llvm::StringSet<> shared;
  Value inexpressible;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXPORT_AIMETGRAPH_H
