#ifndef PRECAST_DIALECTS_QNN_QNNOPS_H
#define PRECAST_DIALECTS_QNN_QNNOPS_H

#include "dialects/qnn/Encodings.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::precast::qnn {

/// Where the ops of this dialect are in QNN.
constexpr StringLiteral kOpPackage = "qti.aisw";

namespace detail {
LogicalResult verifyOnePrecision(Operation *op);
LogicalResult verifySharedEncoding(Operation *op);
LogicalResult verifyFixedEncoding(Operation *op);
} // namespace detail

// QnnBase.td describes these traits.
template <typename Op>
struct OnePrecision : OpTrait::TraitBase<Op, OnePrecision> {
  static LogicalResult verifyTrait(Operation *op) {
    return detail::verifyOnePrecision(op);
  }
};
template <typename Op>
struct SharedEncoding : OpTrait::TraitBase<Op, SharedEncoding> {
  static LogicalResult verifyTrait(Operation *op) {
    return detail::verifySharedEncoding(op);
  }
};
template <typename Op>
struct FixedEncoding : OpTrait::TraitBase<Op, FixedEncoding> {
  static LogicalResult verifyTrait(Operation *op) {
    return detail::verifyFixedEncoding(op);
  }
};

} // namespace mlir::precast::qnn

#include "dialects/qnn/QnnDialect.h.inc"
#include "dialects/qnn/QnnEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/qnn/QnnAttrs.h.inc"

#define GET_OP_CLASSES
#include "dialects/qnn/QnnOps.h.inc"

#endif // PRECAST_DIALECTS_QNN_QNNOPS_H
