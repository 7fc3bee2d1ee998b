// Tensors of rank 0 that the caller sees as an int, a float or a bool.

#ifndef PRECAST_COMPILER_PLAN_SCALARPORTS_H
#define PRECAST_COMPILER_PLAN_SCALARPORTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

/// Checks each `graph.scalar` against the type of its port.
LogicalResult verifyScalarPorts(func::FuncOp function);

/// Declares the port of `argument`, and copies its value into `buffer` if there
/// is one. `scalar` is its `graph.scalar`. Gives the port's value.
Value buildScalarInput(OpBuilder &builder, Value argument, StringAttr name,
                       Attribute scalar, Value buffer);

/// Gives what `buffer` holds to the caller, as output number `position`.
void buildScalarOutput(OpBuilder &builder, Value buffer, StringAttr name,
                       size_t position);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_SCALARPORTS_H
