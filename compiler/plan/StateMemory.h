#ifndef PRECAST_COMPILER_PLAN_STATEMEMORY_H
#define PRECAST_COMPILER_PLAN_STATEMEMORY_H

#include "compiler/plan/BodyBuilder.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

/// Gives each state of a module its memory, and updates it in place.
///
/// The runtime knows only memory that starts as zeros. A state that starts
/// otherwise ends with a flag, and the first method to find that clear fills
/// the state.
class StateMemory {
public:
  /// Adds a `program.state` for each.
  static FailureOr<StateMemory> declare(ModuleOp module);

  /// At the start of a method: finds the states of `function`, and starts them.
  void enter(func::FuncOp function, BodyBuilder &body) const;
  /// Before its ops: has next values computed in their states, where nothing
  /// still needs the old.
  static void updateInPlace(func::FuncOp function, BodyBuilder &body);
  /// After its ops: copies the other next values.
  static void leave(func::FuncOp function, BodyBuilder &body);

private:
  struct Memory {
    program::StateOp op;
    /// Null for zeros. If all its elements are equal, it holds just one.
    TypedAttr initial;
  };

  static void start(const Memory &memory, Value buffer, BodyBuilder &body);

  DenseMap<StringAttr, Memory> memories;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_STATEMEMORY_H
