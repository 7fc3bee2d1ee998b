#include "compiler/quantize/Students.h"

#include "compiler/quantize/Equalization.h"
#include "compiler/quantize/Ranges.h"
#include "compiler/support/Progress.h"
#include "dialects/graph/Constants.h"
#include "llvm/Support/Parallel.h"

#include <mutex>

namespace mlir::precast {

using namespace graph;

/// How many pixels or tokens a layer's moments are taken from, in all.
static constexpr int64_t kPatchesForMoments = 8192;

std::vector<Student> chooseStudents(const Calibration &calibration) {
  llvm::MapVector<StringRef, SmallVector<Layer, 1>> namesakes;
  for (func::FuncOp function : calibration.method.functions)
    for (Layer layer : findAdjustableLayers(function))
      namesakes[calibration.names.get(layer.getOp())].push_back(layer);

  std::vector<Student> students;
  for (const auto &[name, layers] : namesakes) {
    if (!calibration.shared.mayAdjust(name))
      continue;
    if (StringRef original = calibration.shared.getOriginal(name);
        !original.empty() && original != name)
      continue;
    Layer layer = layers.back();
    std::optional<Headroom> headroom;
    // Where accuracy is what limits, its noise would cost more than it saves.
    if (calibration.options.uses(kHeadroom) && !calibration.options.minSqnr &&
        calibration.widths.back().gainsByHeadroom(layer))
      headroom = Headroom{getRunLength(layer.getOp())};
    if (calibration.widths.back().getWeightFormat(layer.getOp()).bits <= 8 &&
        (headroom || calibration.options.uses(kErrorCompensation) ||
         calibration.options.uses(kBiasCorrection)))
      students.push_back(
          {layers, &calibration.recipe.layers[name],
           Moments(layer.getTaps(), layer.getInputChannels(), layer.getGroups(),
                   calibration.options.uses(kErrorCompensation)),
           headroom});
  }
  return students;
}

void study(Student &student, Taps &taps, const SampleRunner::Results &results,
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

LogicalResult roundWeights(MutableArrayRef<Student> students,
                           const Calibration &calibration) {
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
    WeightFormat format =
        calibration.widths.back().getWeightFormat(layer.getOp());
    hasFailed |= failed(data);
    if (failed(data) ||
        !llvm::all_of(data->getValues<float>(), [](float value) {
          return std::abs(value) < kMaskMagnitude;
        }))
      return;
    int64_t columns = layer.getColumns();
    lock.unlock();
    Rounding rounding = roundForInputs(
        data->getValues<float>(), columns, format,
        Moments(std::move(student.moments)),
        calibration.options.uses(kBiasCorrection), student.headroom);
    lock.lock();
    student.recipe->rounded = RoundedWeights::adopt(
        std::move(rounding), format, getTensorType(layer.getWeights()));
    progress.advance();
  });
  return failure(hasFailed);
}

} // namespace mlir::precast
