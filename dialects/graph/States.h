// Tensors that outlive a call. A function takes a state as an argument and
// gives its next value as a result, so passes see only values, and it is the
// planner that updates it in place. Methods share states by name.

#ifndef PRECAST_DIALECTS_GRAPH_STATES_H
#define PRECAST_DIALECTS_GRAPH_STATES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::precast::graph {

/// On an argument, whose `graph.name` is the state's: the stored values that
/// the state starts with, or a unit for zero bytes.
constexpr StringLiteral kStateAttrName = "graph.state";
/// On a result: the name of the state that takes its value.
constexpr StringLiteral kNextStateAttrName = "graph.next_state";

/// What one function does with one state.
struct StateUse {
  func::FuncOp getFunction() const {
    return cast<func::FuncOp>(before.getOwner()->getParentOp());
  }
  /// Null for zero bytes.
  TypedAttr getInitial() const;
  void setInitial(TypedAttr values) const;

  StringAttr name;
  BlockArgument before;
  /// An operand of the terminator, or null if the function only reads.
  OpOperand *after = nullptr;
};

/// These two tell state from the caller's own inputs and outputs.
bool isStateArgument(func::FuncOp function, unsigned index);
bool isStateResult(func::FuncOp function, unsigned index);

/// What a function gives to its caller.
SmallVector<Value> getOutputs(func::FuncOp function);

SmallVector<StateUse> getStateUses(func::FuncOp function);
llvm::MapVector<StringAttr, SmallVector<StateUse>> getStates(ModuleOp module);

/// Checks the attributes, and that each state has one type throughout.
LogicalResult verifyStates(ModuleOp module);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_STATES_H
