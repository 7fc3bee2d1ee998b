#include "compiler/quantize/Encodings.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

static constexpr int64_t kMaxActivation = 255;
static constexpr int64_t kMaxWeight = 127;

/// Half of an i32, which leaves the rest for the sum of products.
static constexpr float kMaxBias = 1 << 30;

/// The product of two such scales is still a normal f32.
static constexpr float kMinScale = 1e-18f;

void Interval::include(ArrayRef<float> values) {
  // Independent lanes, which compilers vectorize without reassociating.
  constexpr size_t lanes = 16;
  float lows[lanes] = {}, highs[lanes] = {};
  for (; values.size() >= lanes; values = values.drop_front(lanes))
    for (size_t lane = 0; lane < lanes; ++lane) {
      lows[lane] = values[lane] < lows[lane] ? values[lane] : lows[lane];
      highs[lane] = values[lane] > highs[lane] ? values[lane] : highs[lane];
    }
  for (ArrayRef<float> rest : {values, ArrayRef(lows), ArrayRef(highs)})
    for (float value : rest)
      include(Interval{value, value});
}

void Interval::include(Interval other) {
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

bool Interval::isEncodable() const {
  return min > -graph::kMaskMagnitude && max < graph::kMaskMagnitude;
}

quant::UniformQuantizedType chooseActivationEncoding(MLIRContext *context,
                                                     Interval range) {
  // Any scale holds zeros. This one is kind to values that calibration missed.
  float width = range.getWidth() > 0 ? range.getWidth() : 1;
  float scale = std::max(width / kMaxActivation, kMinScale);
  int64_t zeroPoint =
      std::min<int64_t>(std::lround(-range.min / scale), kMaxActivation);
  graph::Encoding encoding{{scale}, {static_cast<int32_t>(zeroPoint)}};
  return cast<quant::UniformQuantizedType>(
      encoding.toType(IntegerType::get(context, 8, IntegerType::Unsigned)));
}

LinearEncodings chooseLinearEncodings(MLIRContext *context, float inputScale,
                                      ArrayRef<float> weights,
                                      ArrayRef<int64_t> shape,
                                      ArrayRef<float> bias) {
  size_t channels = shape.back();
  std::vector<float> magnitudes(channels);
  for (; !weights.empty(); weights = weights.drop_front(channels))
    for (size_t channel = 0; channel < channels; ++channel)
      magnitudes[channel] =
          std::max(magnitudes[channel], std::abs(weights[channel]));

  graph::Encoding encoding;
  encoding.axis = shape.size() - 1;
  encoding.zeroPoints.resize(channels);
  for (auto [channel, magnitude] : llvm::enumerate(magnitudes)) {
    float scale = std::max(magnitude / kMaxWeight, kMinScale);
    // The bias is in units of both scales. If it would not fit, the weights
    // hardly matter beside it, so they can lose precision.
    if (!bias.empty())
      scale =
          std::max(scale, std::abs(bias[channel]) / (inputScale * kMaxBias));
    encoding.scales.push_back(scale);
  }
  return {encoding.toType(IntegerType::get(context, 8)),
          encoding.ofSums(inputScale, channels)
              .toType(IntegerType::get(context, 32))};
}

} // namespace mlir::precast
