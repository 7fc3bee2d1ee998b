#include "compiler/quantize/Calibrate.h"

#include "compiler/quantize/Ranges.h"
#include "compiler/quantize/Students.h"
#include "llvm/Support/Parallel.h"

namespace mlir::precast {

using namespace graph;

// Each tap and layer takes its samples in order, so threads change nothing.

static void findExtremes(Taps &taps, const SampleRunner::Results &results) {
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

static void gatherStatistics(Taps &taps, MutableArrayRef<Student> students,
                             const SampleRunner::Results &results,
                             size_t sampleCount) {
  llvm::parallel::TaskGroup tasks;
  for (Student &student : students)
    tasks.spawn([&] { study(student, taps, results, sampleCount); });
  for (Tap &tap : taps)
    if (tap.histogram)
      tasks.spawn(
          [&] { tap.histogram->add(taps.read(tap, results), tap.factors); });
}

/// Runs the samples for their extremes, and again for what those prepare.
static LogicalResult observe(Calibration &calibration,
                             std::vector<Student> &students) {
  const MethodVariants &method = calibration.method;
  const QuantizeOptions &options = calibration.options;
  Taps &taps = calibration.taps;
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
                           findExtremes(taps, results);
                         })))
    return failure();
  if (const bool *missed = llvm::find(hasRun, false);
      missed != hasRun.end() && calibration.recipe.scheme->needsSamples())
    emitWarning(loc) << "no sample calibrates " << llvm::count(hasRun, false)
                     << " variant(s) of " << method.name.getValue()
                     << ", such as that for "
                     << formatDims(getVariantDims(
                            method.functions[missed - hasRun.begin()]))
                     << "; they take the ranges of the others";

  equalizeVariants(calibration);
  for (Tap &tap : taps)
    if (Interval range = tap.channels.merge(tap.factors);
        tap.needsRange() && !tap.lowestPeak &&
        calibration.getRangeMethod() != "minmax" && isEncodable(range) &&
        range.getWidth() > kMinScale)
      tap.histogram.emplace(range);
  students = chooseStudents(calibration);
  return runner->run(
      samples, "calibrating", [&](const SampleRunner::Results &results) {
        gatherStatistics(taps, students, results, samples.size());
      });
}

LogicalResult calibrate(const MethodVariants &method, const NodeNames &names,
                        const SharedWeights &shared,
                        ArrayRef<NamedBackend> backends,
                        const QuantizeOptions &options, Recipe &recipe) {
  std::vector<Widths> widths;
  widths.reserve(method.functions.size());
  for (func::FuncOp function : method.functions)
    widths.emplace_back(function, recipe, names, backends);
  Calibration calibration{method,
                          names,
                          shared,
                          widths,
                          options,
                          recipe,
                          Taps(method, names, widths)};
  std::vector<Student> students;
  if (failed(observe(calibration, students)))
    return failure();
  chooseRanges(calibration);
  return roundWeights(students, calibration);
}

} // namespace mlir::precast
