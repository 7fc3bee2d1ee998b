#include "compiler/quantize/Calibrate.h"

#include "compiler/quantize/Equalization.h"
#include "compiler/quantize/Ranges.h"
#include "compiler/quantize/SampleRunner.h"
#include "compiler/quantize/Scores.h"
#include "compiler/quantize/numerics/Histogram.h"
#include "compiler/support/Progress.h"
#include "dialects/graph/Constants.h"
#include "runtime/core/Sizes.h"
#include "llvm/Support/Parallel.h"

#include <mutex>

namespace mlir::precast {

using namespace graph;

/// How many pixels or tokens a layer's moments are taken from, in all.
static constexpr int64_t kPatchesForMoments = 8192;

/// 16 bits can spare half of one for values that calibration missed.
static constexpr float kWideHeadroom = 1.5;

namespace {
/// A tensor that the copy of the method gives.
struct Tap {
  ChannelIntervals channels;
  /// What equalization divides it by.
  std::vector<float> factors = {};
  std::optional<Histogram> histogram = {};
  /// For scores whose softmax must have integers.
  std::optional<LowestPeak> lowestPeak = {};
};

/// A layer whose weights are rounded to suit its inputs.
struct Student {
  Layer layer;
  LayerRecipe *recipe;
  Moments moments;
  std::optional<Headroom> headroom;
};

class Calibration {
public:
  Calibration(func::FuncOp method, const NodeNames &names, const Widths &widths,
              const QuantizeOptions &options, Recipe &recipe)
      : method(method), names(names), widths(widths), options(options),
        recipe(recipe) {}

  LogicalResult run();

private:
  void chooseTaps();
  ArrayRef<float> getValues(Value tap, SampleRunner::Results results) const;
  void equalize(const ChannelGroup &group);
  void prepareSecondRun();
  void study(Student &student, ArrayRef<float> input, size_t sample,
             size_t sampleCount);
  void chooseRanges();
  LogicalResult roundWeights();
  StringRef getRangeMethod() const;

  func::FuncOp method;
  const NodeNames &names;
  const Widths &widths;
  const QuantizeOptions &options;
  Recipe &recipe;
  llvm::MapVector<Value, Tap> taps;
  std::vector<Student> students;
};
} // namespace

void Calibration::chooseTaps() {
  auto add = [&](Value value) {
    int64_t channels = getShape(value).empty() ? 1 : getShape(value).back();
    taps.insert({value, {ChannelIntervals(channels)}});
  };
  for (Value value : names.getValues())
    if (value.getParentBlock() == &method.front() && needsRange(value))
      add(value);
  for (Layer layer : findAdjustableLayers(method))
    add(layer.getInput());
  for (SoftmaxOp softmax : method.getOps<SoftmaxOp>())
    if (needsScoreRange(softmax, widths)) {
      add(softmax.getInput());
      taps.find(softmax.getInput())->second.lowestPeak.emplace();
    }
}

ArrayRef<float> Calibration::getValues(Value tap,
                                       SampleRunner::Results results) const {
  const runtime::Tensor &tensor = results[taps.find(tap) - taps.begin()].tensor;
  return {static_cast<const float *>(tensor.data),
          size_t(runtime::getElementCount(tensor))};
}

void Calibration::equalize(const ChannelGroup &group) {
  SmallVector<const ChannelIntervals *> intervals;
  for (Value tensor : group.tensors)
    if (taps.contains(tensor))
      intervals.push_back(&taps.find(tensor)->second.channels);
  std::vector<float> factors = chooseFactors(group, intervals);
  if (factors.empty())
    return;
  for (Layer source : group.sources)
    recipe.layers[names.get(source.getOp())].outputFactors = factors;
  for (Layer sink : group.sinks) {
    LayerRecipe &own = recipe.layers[names.get(sink.getOp())];
    own.inputFactors = factors;
    own.dividesInput = group.sources.empty();
  }
  for (Value tensor : group.tensors)
    if (taps.contains(tensor) && !group.sources.empty())
      taps.find(tensor)->second.factors = factors;
}

StringRef Calibration::getRangeMethod() const {
  if (!options.ranges.empty())
    return options.ranges;
  return recipe.scheme->activationBits == 8 ? "mse" : "minmax";
}

void Calibration::prepareSecondRun() {
  if (options.uses(kEqualization))
    for (const ChannelGroup &group : findChannelGroups(method))
      if (llvm::all_of(group.sinks, [&](Layer sink) {
            return widths.getWeightFormat(sink.getOp()).bits <= 8 &&
                   !widths.scalesTokens(sink.getOp());
          }))
        equalize(group);
  if (options.uses(kSmoothing))
    for (const ChannelGroup &group : findTokenGroups(method, widths))
      equalize(group);

  for (auto &[value, tap] : taps)
    if (Interval range = tap.channels.merge(tap.factors);
        needsRange(value) && !tap.lowestPeak && getRangeMethod() != "minmax" &&
        isEncodable(range) && range.getWidth() > kMinScale)
      tap.histogram.emplace(range);

  for (Layer layer : findAdjustableLayers(method)) {
    std::optional<Headroom> headroom;
    // Where accuracy is what limits, its noise would cost more than it saves.
    if (options.uses(kHeadroom) && !options.minSqnr &&
        widths.gainsByHeadroom(layer))
      headroom = Headroom{getRunLength(layer.getOp())};
    if (widths.getWeightFormat(layer.getOp()).bits <= 8 &&
        (headroom || options.uses(kErrorCompensation) ||
         options.uses(kBiasCorrection)))
      students.push_back(
          {layer, &recipe.layers[names.get(layer.getOp())],
           Moments(layer.getTaps(), layer.getInputChannels(), layer.getGroups(),
                   options.uses(kErrorCompensation)),
           headroom});
  }
}

void Calibration::study(Student &student, ArrayRef<float> input, size_t sample,
                        size_t sampleCount) {
  // Multiples of the golden ratio spread evenly, and fall on no pattern.
  constexpr double kGolden = 0.6180339887498949;
  constexpr int64_t kPatchesAtOnce = 256;
  int64_t all = student.layer.getPatchCount();
  int64_t count =
      std::min<int64_t>(all, llvm::divideCeil(kPatchesForMoments, sampleCount));
  ArrayRef<float> factors = student.recipe->inputFactors;
  std::vector<float> patches;
  for (int64_t first = 0; first < count; first += kPatchesAtOnce) {
    patches.clear();
    for (int64_t index :
         llvm::seq(first, std::min(first + kPatchesAtOnce, count))) {
      double fraction = std::fmod((sample * count + index) * kGolden, 1);
      student.layer.appendPatch(
          input, count == all ? index : int64_t(fraction * all), patches);
    }
    for (size_t start = 0; !factors.empty() && start < patches.size();
         start += factors.size())
      for (auto [channel, factor] : llvm::enumerate(factors))
        patches[start + channel] /= factor;
    student.moments.add(patches);
  }
}

/// Whether the caller gets these very values, of which the greatest tend to
/// matter most.
static bool isOutput(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return isa<func::ReturnOp>(user) ||
           (isa<KernelOp>(user) &&
            (user->hasTrait<KeepsEncoding>() ||
             isa<ConcatOp, SoftmaxOp>(user)) &&
            !isa<MaxPoolOp>(user) && isOutput(user->getResult(0)));
  });
}

void Calibration::chooseRanges() {
  int64_t steps =
      (int64_t(1) << std::min(recipe.scheme->activationBits, 16u)) - 1;
  auto getObserved = [&](Value value) -> std::optional<Interval> {
    auto *tap = taps.find(value);
    return tap == taps.end() ? std::nullopt
                             : std::optional(tap->second.channels.merge());
  };
  DenseSet<Value> masked;
  for (auto &[value, tap] : taps)
    if (tap.lowestPeak)
      masked.insert_range(findMaskCarriers(value, getObserved));
  for (auto &[value, tap] : taps) {
    if (!needsRange(value) && !tap.lowestPeak)
      continue;
    Interval observed = tap.channels.merge(tap.factors);
    bool mayBeMasked = masked.contains(value);
    if (mayBeMasked)
      observed.min = std::min(observed.min, kMaskedScore);
    // A whole row of scores this far below its peak has one step of the result.
    if (tap.lowestPeak)
      observed.min = std::max<float>(observed.min,
                                     tap.lowestPeak->get(mayBeMasked) -
                                         std::log(steps * tap.channels.size()));
    Interval range = observed;
    if (tap.histogram && !isOutput(value) && !mayBeMasked)
      range = getRangeMethod() == "mse"
                  ? tap.histogram->getLeastError(steps)
                  : tap.histogram->getPercentile(options.percentile);
    else if (options.ranges.empty() && recipe.scheme->activationBits == 16 &&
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
    recipe.tensors[names.get(value)] = {observed, range};
  }
}

LogicalResult Calibration::roundWeights() {
  // The context is not thread-safe, so only the arithmetic runs at once.
  std::mutex mutex;
  Progress progress("rounding weights", students.size());
  bool hasFailed = false;
  llvm::parallelForEach(students, [&](Student &student) {
    std::unique_lock lock(mutex);
    Layer layer = student.layer;
    OpBuilder opBuilder(layer.getOp());
    graph::Builder builder(opBuilder, layer.getOp()->getLoc());
    FailureOr<ConstantData> data =
        evaluate(student.recipe->adjustWeights(layer, builder));
    WeightFormat format = widths.getWeightFormat(layer.getOp());
    hasFailed |= failed(data);
    if (failed(data) ||
        !llvm::all_of(data->getValues<float>(), [](float value) {
          return std::abs(value) < kMaskMagnitude;
        }))
      return;
    int64_t columns = layer.getColumns();
    lock.unlock();
    Rounding rounding =
        roundForInputs(data->getValues<float>(), columns, format,
                       Moments(std::move(student.moments)),
                       options.uses(kBiasCorrection), student.headroom);
    lock.lock();
    student.recipe->rounded = RoundedWeights::adopt(
        std::move(rounding), format, getTensorType(layer.getWeights()));
    progress.advance();
  });
  return failure(hasFailed);
}

LogicalResult Calibration::run() {
  chooseTaps();
  {
    auto values = llvm::to_vector(llvm::make_first_range(taps));
    FailureOr<SampleRunner> runner =
        SampleRunner::create(method, values, options.calibration);
    if (failed(runner))
      return failure();
    SmallVector<size_t> samples =
        SampleSplit(runner->getSampleCount(), options.minSqnr.has_value())
            .calibration;
    if (samples.empty())
      return emitError(UnknownLoc::get(method.getContext()))
             << "--min-sqnr needs at least 2 samples, as it sets some aside";

    // Each tap and layer takes its samples in order, so threads change nothing.
    auto findExtremes = [&](size_t, SampleRunner::Results results) {
      llvm::parallelForEach(taps, [&](auto &tap) {
        ArrayRef<float> values = getValues(tap.first, results);
        tap.second.channels.include(values);
        if (tap.second.lowestPeak)
          tap.second.lowestPeak->include(values, tap.second.channels.size());
      });
    };
    auto gatherStatistics = [&](size_t sample, SampleRunner::Results results) {
      llvm::parallel::TaskGroup tasks;
      for (Student &student : students)
        tasks.spawn([&] {
          study(student, getValues(student.layer.getInput(), results), sample,
                samples.size());
        });
      for (auto &tap : taps)
        if (tap.second.histogram)
          tasks.spawn([&] {
            tap.second.histogram->add(getValues(tap.first, results),
                                      tap.second.factors);
          });
    };
    if (failed(runner->run(samples, "finding ranges", findExtremes)))
      return failure();
    prepareSecondRun();
    if (failed(runner->run(samples, "calibrating", gatherStatistics)))
      return failure();
  }
  chooseRanges();
  return roundWeights();
}

LogicalResult calibrate(func::FuncOp method, const NodeNames &names,
                        const Widths &widths, const QuantizeOptions &options,
                        Recipe &recipe) {
  return Calibration(method, names, widths, options, recipe).run();
}

} // namespace mlir::precast
