#ifndef PRECAST_TOOLS_PRECAST_GENERATE_SAMPLER_H
#define PRECAST_TOOLS_PRECAST_GENERATE_SAMPLER_H

#include <cstdint>
#include <random>
#include <vector>

namespace precast::generate {

struct SamplingOptions {
  /// 0 takes the likeliest token.
  double temperature = 0;
  /// 0 for no limit.
  int64_t topK = 0;
  double topP = 1;
  uint64_t seed = 0;
};

/// Picks tokens. It applies the temperature, then top-k, and then top-p.
class Sampler {
public:
  explicit Sampler(const SamplingOptions &options)
      : options(options), random(options.seed) {}

  /// `logits` has no NaN, and its greatest value is finite.
  int64_t pick(const std::vector<float> &logits);

private:
  SamplingOptions options;
  std::mt19937_64 random;
  std::vector<int64_t> order;
  /// The running sums of the candidates' weights.
  std::vector<double> sums;
};

} // namespace precast::generate

#endif // PRECAST_TOOLS_PRECAST_GENERATE_SAMPLER_H
