#include "runtime/kernels/Staging.h"

#include "runtime/kernels/Arithmetic.h"

namespace precast::kernels {

void loadCentered(const Tensor &tensor, Run run, float *values) {
  loadCentered(tensor, run, getZeroPoint(tensor), values);
}

template <typename Stored, typename Convert>
static void store(const Tensor &tensor, Run run, const float *__restrict values,
                  Convert convert) {
  Stored *target = getData<Stored>(tensor) + run.offset;
  if (run.stride == 1)
    for (int64_t i = 0; i < run.count; ++i)
      target[i] = static_cast<Stored>(convert(values[i]));
  else
    for (int64_t i = 0; i < run.count; ++i)
      target[i * run.stride] = static_cast<Stored>(convert(values[i]));
}

void storeCentered(const Tensor &tensor, Run run, const float *values) {
  if (!tensor.isQuantized())
    return store<float>(tensor, run, values, [](float value) { return value; });
  int32_t zeroPoint = getZeroPoint(tensor);
  StoredRange range = getStoredRange(tensor.type);
  visitNarrowInteger(tensor.type, [&](auto element) {
    store<decltype(element)>(tensor, run, values, [=](float value) {
      return roundToStored(value, zeroPoint, range.lowest, range.highest);
    });
  });
}

void loadReal(const Tensor &tensor, Run run, float *values) {
  loadCentered(tensor, run, values);
  if (!tensor.isQuantized())
    return;
  float scale = getScale(tensor);
  for (int64_t i = 0; i < run.count; ++i)
    values[i] *= scale;
}

void storeReal(const Tensor &tensor, Run run, float *values) {
  if (tensor.isQuantized()) {
    float scale = getScale(tensor);
    for (int64_t i = 0; i < run.count; ++i)
      values[i] /= scale;
  }
  storeCentered(tensor, run, values);
}

void storeMeans(const Tensor &input, const Tensor &output, Run run,
                const double *sums, int64_t terms) {
  terms = std::max<int64_t>(terms, 1);
  float means[kRunLength];
  if (output.isQuantized()) {
    float rescale = getRescale(getScale(input), getScale(output)) /
                    static_cast<float>(terms);
    for (int64_t i = 0; i < run.count; ++i)
      means[i] = static_cast<float>(sums[i]) * rescale;
  } else {
    for (int64_t i = 0; i < run.count; ++i)
      means[i] = static_cast<float>(sums[i] / static_cast<double>(terms));
  }
  storeCentered(output, run, means);
}

} // namespace precast::kernels
