#include "compiler/quantize/Calibration.h"
#include "compiler/quantize/Ranges.h"

namespace mlir::precast {

using namespace graph;

/// 16 bits can spare half of one for values that calibration missed.
static constexpr float kWideHeadroom = 1.5;

/// The tensors whose very values the caller gets, of which the greatest tend to
/// matter most.
static DenseSet<Value> findOutputs(const MethodVariants &method) {
  SetVector<Value> outputs;
  for (func::FuncOp function : method.functions)
    outputs.insert_range(function.front().getTerminator()->getOperands());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t index = 0; index < outputs.size(); ++index)
    if (auto op = outputs[index].getDefiningOp<KernelOp>();
        op && !isa<MaxPoolOp>(op) &&
        (op->hasTrait<KeepsEncoding>() || isa<ConcatOp, SoftmaxOp>(op)))
      outputs.insert_range(op->getOperands());
  return {outputs.begin(), outputs.end()};
}

void chooseRanges(Calibration &calibration) {
  int64_t steps =
      (int64_t(1) << std::min(calibration.recipe.scheme->activationBits, 16u)) -
      1;
  auto getObserved = [&](Value value) -> std::optional<Interval> {
    const Tap *tap = calibration.taps.find(value);
    return tap ? std::optional(tap->channels.merge()) : std::nullopt;
  };
  DenseSet<Value> masked, outputs = findOutputs(calibration.method);
  for (const Tap &tap : calibration.taps)
    for (Value value : tap.values)
      if (value && tap.lowestPeak)
        masked.insert_range(findMaskCarriers(value, getObserved));
  for (const Tap &tap : calibration.taps) {
    if (!tap.isSeen || (!tap.needsRange() && !tap.lowestPeak))
      continue;
    Value value = tap.getValue();
    Interval observed = tap.channels.merge(tap.factors);
    bool mayBeMasked = masked.contains(value);
    if (mayBeMasked)
      observed.min = std::min(observed.min, kMaskedScore);
    // A whole row of scores this far below its peak has one step of the result.
    if (tap.lowestPeak)
      observed.min = std::max<float>(
          observed.min, tap.lowestPeak->get(mayBeMasked) -
                            std::log(steps * getShape(value).back()));
    Interval range = observed;
    if (tap.histogram && !outputs.contains(value) && !mayBeMasked)
      range =
          calibration.getRangeMethod() == "mse"
              ? tap.histogram->getLeastError(steps)
              : tap.histogram->getPercentile(calibration.options.percentile);
    else if (calibration.options.ranges.empty() &&
             calibration.recipe.scheme->activationBits == 16 &&
             isEncodable(range))
      range = {range.min * kWideHeadroom, range.max * kWideHeadroom};
    // No headroom is needed beyond a clamp, which the encoding can then
    // replace.
    if (auto clamp = value.getDefiningOp<ClampOp>()) {
      range.min = std::max(
          range.min, std::min(clamp.getMin().convertToFloat(), observed.min));
      range.max = std::min(
          range.max, std::max(clamp.getMax().convertToFloat(), observed.max));
    }
    calibration.recipe.tensors[calibration.names.get(value)] = {observed,
                                                                range};
  }
}

} // namespace mlir::precast
