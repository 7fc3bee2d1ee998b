#include "compiler/quantize/Calibrate.h"

#include "compiler/quantize/Equalization.h"
#include "compiler/quantize/Ranges.h"
#include "compiler/quantize/Taps.h"
#include "compiler/support/Progress.h"
#include "dialects/graph/Constants.h"
#include "llvm/Support/Parallel.h"

#include <map>
#include <mutex>

namespace mlir::precast {

using namespace graph;

/// How many pixels or tokens a layer's moments are taken from, in all.
static constexpr int64_t kPatchesForMoments = 8192;

/// 16 bits can spare half of one for values that calibration missed.
static constexpr float kWideHeadroom = 1.5;

namespace {
/// A layer whose weights are rounded to suit its inputs.
struct Student {
  /// In each variant.
  SmallVector<Layer, 1> layers;
  LayerRecipe *recipe;
  Moments moments;
  std::optional<Headroom> headroom;
};

/// The same layers and the tensors between them, in each variant.
using Twins = SmallVector<ChannelGroup, 1>;

class Calibration {
public:
  Calibration(const MethodVariants &method, const NodeNames &names,
              const SharedWeights &shared, ArrayRef<Widths> widths,
              const QuantizeOptions &options, Recipe &recipe)
      : method(method), names(names), shared(shared), widths(widths),
        options(options), recipe(recipe), taps(method, names, widths) {}

  LogicalResult run();

private:
  SmallVector<Twins>
  findTwins(function_ref<SmallVector<ChannelGroup>(size_t variant)> findGroups);
  void equalize(const Twins &twins);
  void equalizeAll();
  void chooseStudents();
  void findExtremes(const SampleRunner::Results &results);
  void gatherStatistics(const SampleRunner::Results &results,
                        size_t sampleCount);
  void study(Student &student, const SampleRunner::Results &results,
             size_t sampleCount);
  LogicalResult observe();
  void chooseRanges();
  LogicalResult roundWeights();
  StringRef getRangeMethod() const;

  const MethodVariants &method;
  const NodeNames &names;
  const SharedWeights &shared;
  /// For each variant.
  ArrayRef<Widths> widths;
  const QuantizeOptions &options;
  Recipe &recipe;
  Taps taps;
  std::vector<Student> students;
};
} // namespace

/// Factors must undo each other wherever a layer's weights are used, so a group
/// counts only if each variant has it, and no other method has its weights.
SmallVector<Twins> Calibration::findTwins(
    function_ref<SmallVector<ChannelGroup>(size_t)> findGroups) {
  using Names = std::vector<StringRef>;
  auto getNames = [&](ArrayRef<Layer> layers) {
    Names list;
    for (Layer layer : layers)
      list.push_back(names.get(layer.getOp()));
    llvm::sort(list);
    return list;
  };
  auto isFree = [&](StringRef layer) {
    return shared.mayAdjust(layer) && shared.getOriginal(layer).empty();
  };
  std::map<std::pair<Names, Names>, Twins> found;
  SmallVector<Twins> complete;
  for (size_t variant : llvm::seq(widths.size()))
    for (ChannelGroup &group : findGroups(variant)) {
      Names sources = getNames(group.sources), sinks = getNames(group.sinks);
      Twins &twins = found[{sources, sinks}];
      twins.push_back(std::move(group));
      if (twins.size() == widths.size() && llvm::all_of(sources, isFree) &&
          llvm::all_of(sinks, isFree))
        complete.push_back(twins);
    }
  return complete;
}

void Calibration::equalize(const Twins &twins) {
  const ChannelGroup &group = twins.back();
  llvm::SetVector<Tap *> observed;
  for (const ChannelGroup &twin : twins)
    for (Value tensor : twin.tensors)
      if (Tap *tap = taps.find(tensor))
        observed.insert(tap);
  SmallVector<const ChannelIntervals *> intervals;
  for (const Tap *tap : observed) {
    if (int64_t(tap->channels.size()) != getShape(group.tensors.front()).back())
      return;
    intervals.push_back(&tap->channels);
  }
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
  if (!group.sources.empty())
    for (Tap *tap : observed)
      tap->factors = factors;
}

StringRef Calibration::getRangeMethod() const {
  if (!options.ranges.empty())
    return options.ranges;
  return recipe.scheme->activationBits == 8 ? "mse" : "minmax";
}

void Calibration::equalizeAll() {
  auto findClosed = [&](size_t variant) {
    return findChannelGroups(method.functions[variant]);
  };
  auto findSmoothed = [&](size_t variant) {
    return findTokenGroups(method.functions[variant], widths[variant]);
  };
  if (options.uses(kEqualization))
    for (const Twins &twins : findTwins(findClosed))
      if (llvm::all_of(twins.back().sinks, [&](Layer sink) {
            return widths.back().getWeightFormat(sink.getOp()).bits <= 8 &&
                   !widths.back().scalesTokens(sink.getOp());
          }))
        equalize(twins);
  if (options.uses(kSmoothing))
    for (const Twins &twins : findTwins(findSmoothed))
      equalize(twins);
}

void Calibration::chooseStudents() {
  llvm::MapVector<StringRef, SmallVector<Layer, 1>> namesakes;
  for (func::FuncOp function : method.functions)
    for (Layer layer : findAdjustableLayers(function))
      namesakes[names.get(layer.getOp())].push_back(layer);

  for (const auto &[name, layers] : namesakes) {
    if (!shared.mayAdjust(name))
      continue;
    if (StringRef original = shared.getOriginal(name);
        !original.empty() && original != name)
      continue;
    Layer layer = layers.back();
    std::optional<Headroom> headroom;
    // Where accuracy is what limits, its noise would cost more than it saves.
    if (options.uses(kHeadroom) && !options.minSqnr &&
        widths.back().gainsByHeadroom(layer))
      headroom = Headroom{getRunLength(layer.getOp())};
    if (widths.back().getWeightFormat(layer.getOp()).bits <= 8 &&
        (headroom || options.uses(kErrorCompensation) ||
         options.uses(kBiasCorrection)))
      students.push_back(
          {layers, &recipe.layers[name],
           Moments(layer.getTaps(), layer.getInputChannels(), layer.getGroups(),
                   options.uses(kErrorCompensation)),
           headroom});
  }
}

void Calibration::study(Student &student, const SampleRunner::Results &results,
                        size_t sampleCount) {
  // Multiples of the golden ratio spread evenly, and fall on no pattern.
  constexpr double kGolden = 0.6180339887498949;
  constexpr int64_t kPatchesAtOnce = 256;
  Layer layer = student.layers[results.variant];
  const runtime::Tensor &input =
      taps.getTensor(*taps.find(layer.getInput()), results);
  Shape resultShape = layer.getResultShape(input);
  int64_t all = llvm::product_of(ArrayRef(resultShape).drop_back());
  int64_t count =
      std::min<int64_t>(all, llvm::divideCeil(kPatchesForMoments, sampleCount));
  ArrayRef<float> factors = student.recipe->inputFactors;
  std::vector<float> patches;
  for (int64_t first = 0; first < count; first += kPatchesAtOnce) {
    patches.clear();
    for (int64_t index :
         llvm::seq(first, std::min(first + kPatchesAtOnce, count))) {
      double fraction =
          std::fmod((results.position * count + index) * kGolden, 1);
      layer.appendPatch(input, resultShape,
                        count == all ? index : int64_t(fraction * all),
                        patches);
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
    const Tap *tap = taps.find(value);
    return tap ? std::optional(tap->channels.merge()) : std::nullopt;
  };
  DenseSet<Value> masked;
  for (const Tap &tap : taps)
    for (Value value : tap.values)
      if (value && tap.lowestPeak)
        masked.insert_range(findMaskCarriers(value, getObserved));
  for (const Tap &tap : taps) {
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
    Layer layer = student.layers.back();
    OpBuilder opBuilder(layer.getOp());
    graph::Builder builder(opBuilder, layer.getOp()->getLoc());
    FailureOr<ConstantData> data =
        evaluate(student.recipe->adjustWeights(layer, builder));
    WeightFormat format = widths.back().getWeightFormat(layer.getOp());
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

// Each tap and layer takes its samples in order, so threads change nothing.

void Calibration::findExtremes(const SampleRunner::Results &results) {
  llvm::parallelForEach(taps, [&](Tap &tap) {
    Value value = tap.values[results.variant];
    if (!value)
      return;
    tap.isSeen = true;
    tap.channels.include(taps.read(tap, results));
    const runtime::Tensor &tensor = taps.getTensor(tap, results);
    if (tap.lowestPeak && tensor.rank > 0 && !taps.read(tap, results).empty())
      tap.lowestPeak->include(taps.read(tap, results),
                              tensor.extents[tensor.rank - 1]);
  });
}

void Calibration::gatherStatistics(const SampleRunner::Results &results,
                                   size_t sampleCount) {
  llvm::parallel::TaskGroup tasks;
  for (Student &student : students)
    tasks.spawn([&] { study(student, results, sampleCount); });
  for (Tap &tap : taps)
    if (tap.histogram)
      tasks.spawn(
          [&] { tap.histogram->add(taps.read(tap, results), tap.factors); });
}

/// Runs the samples for their extremes, and again for what those prepare.
LogicalResult Calibration::observe() {
  Location loc = UnknownLoc::get(method.name.getContext());
  FailureOr<SampleRunner> runner =
      SampleRunner::create(method, taps.getValuesByVariant(), options);
  if (failed(runner))
    return failure();
  SmallVector<size_t> samples =
      SampleSplit(runner->getSampleCount(), options.minSqnr.has_value())
          .calibration;
  if (samples.empty())
    return emitError(loc)
           << "--min-sqnr needs at least 2 samples, as it sets some aside";

  SmallVector<bool> hasRun(method.functions.size());
  if (failed(runner->run(samples, "finding ranges",
                         [&](const SampleRunner::Results &results) {
                           hasRun[results.variant] = true;
                           findExtremes(results);
                         })))
    return failure();
  if (const bool *missed = llvm::find(hasRun, false);
      missed != hasRun.end() && recipe.scheme->needsSamples())
    emitWarning(loc) << "no sample calibrates " << llvm::count(hasRun, false)
                     << " variant(s) of " << method.name.getValue()
                     << ", such as that for "
                     << formatDims(getVariantDims(
                            method.functions[missed - hasRun.begin()]))
                     << "; they take the ranges of the others";

  equalizeAll();
  for (Tap &tap : taps)
    if (Interval range = tap.channels.merge(tap.factors);
        tap.needsRange() && !tap.lowestPeak && getRangeMethod() != "minmax" &&
        isEncodable(range) && range.getWidth() > kMinScale)
      tap.histogram.emplace(range);
  chooseStudents();
  return runner->run(samples, "calibrating",
                     [&](const SampleRunner::Results &results) {
                       gatherStatistics(results, samples.size());
                     });
}

LogicalResult Calibration::run() {
  if (failed(observe()))
    return failure();
  chooseRanges();
  return roundWeights();
}

LogicalResult calibrate(const MethodVariants &method, const NodeNames &names,
                        const SharedWeights &shared,
                        ArrayRef<NamedBackend> backends,
                        const QuantizeOptions &options, Recipe &recipe) {
  std::vector<Widths> widths;
  widths.reserve(method.functions.size());
  for (func::FuncOp function : method.functions)
    widths.emplace_back(function, recipe, names, backends);
  return Calibration(method, names, shared, widths, options, recipe).run();
}

} // namespace mlir::precast
