// Which QNN op each `graph` op becomes, and the types that the HTP takes for
// it.

#ifndef PRECAST_COMPILER_BACKENDS_QNN_OPTABLE_H
#define PRECAST_COMPILER_BACKENDS_QNN_OPTABLE_H

#include "compiler/backends/qnn/Soc.h"
#include "dialects/graph/GraphOps.h"

namespace mlir::precast::qnn {

/// Classes of element type, as bits of a set.
enum Kinds : unsigned {
  Float32 = 1 << 0,
  UFixed8 = 1 << 1,
  SFixed8 = 1 << 2,
  UFixed16 = 1 << 3,
  /// With a zero point of 0, as a matmul's second operand needs it.
  SFixed16 = 1 << 4,
  Int32 = 1 << 5,
  Bool = 1 << 6,
  /// These two only enter or leave a graph, by way of a cast.
  Int64 = 1 << 7,
  UInt8 = 1 << 8,
};

/// The encodings that ops compute in.
constexpr unsigned kFixed = UFixed8 | SFixed8 | UFixed16;

/// One bit, or none if the NPU has no use for the type.
unsigned getKind(Type elementType);

/// A row of the support table.
struct OpRow {
  /// As QNN has it, without the dialect's prefix.
  StringRef getType() const { return name.split('.').second; }

  int64_t getMaxRank(const Fleet &fleet, unsigned kind) const;

  StringRef name;
  /// For its data: not for weights, conditions or indices.
  unsigned kinds;
  int64_t minRank = 0;
};

ArrayRef<OpRow> getRows();

/// The row of the QNN op that `op` becomes, or null if there is none.
const OpRow *findRow(Operation *op);

/// Whether the QNN op takes operands only in the encoding of its result.
bool sharesEncoding(Operation *op);

/// Whether the second operand is one constant matrix, and any bias constant.
bool isFullyConnected(graph::MatMulOp op);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_OPTABLE_H
