// Recurrent layers. Only the product with the state is left in the
// steps: that with the input is taken for all of them at once.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_RECURRENCE_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_RECURRENCE_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

/// The gates of each, in the order in which the weights stack them.
enum class Cell : uint8_t {
  /// One, with one activation.
  Plain,
  /// Update, reset and candidate. The candidate has the second activation.
  Gru,
  /// Input, output, forget and candidate. The candidate has the second
  /// activation, and the memory the third.
  Lstm,
};

int64_t countGates(Cell cell);

/// One direction of a layer.
struct Recurrence {
  Cell cell;
  /// [gates * hidden, features] and [gates * hidden, hidden].
  Value inputWeights;
  Value stateWeights;
  /// [gates * hidden].
  Value inputBias;
  Value stateBias;
  /// An LSTM's weights from its memory to its first three gates, as
  /// [3, hidden]. May be null.
  Value peepholes;
  SmallVector<std::function<Value(Value)>, 3> activations;
  /// Bounds what goes into a gate's activation.
  std::optional<float> clip;
  bool isReversed = false;
  /// A GRU resets the product of its state and weights, and not the state.
  bool resetsProduct = false;
  /// An LSTM forgets as much as it takes in.
  bool couplesGates = false;
};

/// Each is [batch, hidden]. Only an LSTM has a memory.
struct RecurrentState {
  Value hidden;
  Value memory;
};

/// Takes [steps, batch, features], gives [steps, batch, hidden] and advances
/// `state`. There is at least one step, and no value is null unless it may be.
/// `lengths`, if given, is [batch]: beyond its length a sequence gives zeros
/// and keeps its state.
Value buildRecurrence(graph::Builder &builder, Value input, Value lengths,
                      const Recurrence &layer, RecurrentState &state);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_RECURRENCE_H
