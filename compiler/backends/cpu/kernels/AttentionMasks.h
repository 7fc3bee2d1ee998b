#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ATTENTIONMASKS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ATTENTIONMASKS_H

#include "compiler/backends/cpu/kernels/Geometry.h"
#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

/// The masks of an attention op, for one matrix of its batch.
class AttentionMasks {
public:
  AttentionMasks(KernelBuilder &kernel, graph::AttentionOp op,
                 const Index &batch);

  /// A range outside which no key matters to these queries. Each end of it is a
  /// multiple of four vectors, or the end of all the keys.
  Range findVisibleKeys(const Range &queries);

  /// Scales some products and masks them. `load` gives a mask's elements for
  /// them.
  Floats toScores(Floats products, function_ref<Floats(Value mask)> load);

  /// The elements of a mask for one query and `count` neighbouring keys.
  Floats loadRow(Value mask, const Index &query, const Index &key,
                 int64_t count);

private:
  bool canHideKeys();
  Value loadStored(Value mask, const Index &query, const Index &key,
                   int64_t count);
  Value seesAny(const Index &query, const Index &key, int64_t count);
  Range unite(const Range &range, const Index &total, int64_t step,
              function_ref<Range(Index, int64_t)> find);
  Range findKeysOf(Index query);

  KernelBuilder &kernel;
  graph::AttentionOp op;
  Index batch, keys;
  int64_t keysPerTest;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ATTENTIONMASKS_H
