#ifndef PRECAST_COMPILER_QUANTIZE_TAPS_H
#define PRECAST_COMPILER_QUANTIZE_TAPS_H

#include "compiler/quantize/NodeNames.h"
#include "compiler/quantize/SampleRunner.h"
#include "compiler/quantize/Scores.h"
#include "compiler/quantize/numerics/Histogram.h"

namespace mlir::precast {

/// A tensor that calibration observes, under one name in each variant.
struct Tap {
  /// That of the greatest variant that has it.
  Value getValue() const;
  bool needsRange() const;

  /// For each variant, its tensor or null.
  SmallVector<Value, 1> values;
  /// Just one for all, if the variants differ in their number.
  ChannelIntervals channels;
  /// Whether a sample has reached it.
  bool isSeen = false;
  /// What equalization divides it by.
  std::vector<float> factors = {};
  std::optional<Histogram> histogram = {};
  /// For scores whose softmax must have integers.
  std::optional<LowestPeak> lowestPeak = {};
};

/// The tensors of a method that calibration observes.
class Taps {
public:
  /// `widths` has those of each variant.
  Taps(const graph::MethodVariants &method, const NodeNames &names,
       ArrayRef<Widths> widths);

  auto begin() { return taps.begin(); }
  auto end() { return taps.end(); }

  /// Null if `value` is not observed.
  Tap *find(Value value);

  /// As `SampleRunner` takes them.
  SmallVector<SmallVector<Value>> getValuesByVariant() const;

  /// What a run gave for `tap`. Nothing if its variant lacks that tensor.
  runtime::Tensor getTensor(const Tap &tap,
                            const SampleRunner::Results &results) const;
  ArrayRef<float> read(const Tap &tap,
                       const SampleRunner::Results &results) const;

private:
  Tap &add(Value value, size_t variant, StringRef name);

  size_t variantCount;
  std::vector<Tap> taps;
  DenseMap<Value, size_t> byValue;
  llvm::StringMap<size_t> byName;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_TAPS_H
