// Decompositions of the parts of a transformer. Queries, keys and values are
// [batch, heads, positions, features].

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_ATTENTION_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_ATTENTION_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

/// From [batch, positions, heads * features], and back.
Value splitHeads(graph::Builder &builder, Value input, int64_t heads);
Value mergeHeads(graph::Builder &builder, Value input);

struct AttentionOptions {
  /// Without it, one over the root of the number of features.
  std::optional<float> scale;
  /// If positive, scores are squeezed to within this by a tanh.
  float softCap = 0;
  /// Each broadcasts to [batch, heads, queries, keys]. Booleans say which keys
  /// a query may see, and numbers are added to the scores.
  SmallVector<Value, 3> masks;
};

/// The output, and the stages of [batch, heads, queries, keys] that lead to it.
struct Attention {
  Value output;
  Value scores;
  Value cappedScores;
  Value maskedScores;
  Value weights;
};

/// Heads of keys and values may each serve several of queries. A query that may
/// see no key gives zeros.
FailureOr<Attention> buildAttention(graph::Builder &builder, Value query,
                                    Value key, Value value,
                                    const AttentionOptions &options);

/// Rotates pairs of the leading features of `input`. The cosines and sines have
/// an entry for each pair on their last axis, and broadcast. A pair is adjacent
/// if `isInterleaved`, and otherwise has a feature from each half.
Value buildRotation(graph::Builder &builder, Value input, Value cosines,
                    Value sines, bool isInterleaved);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_ATTENTION_H
