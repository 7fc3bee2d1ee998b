#include "tools/precast-generate/Sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace precast::generate {

int64_t Sampler::pick(const std::vector<float> &logits) {
  auto best = std::max_element(logits.begin(), logits.end());
  if (options.temperature == 0)
    return best - logits.begin();

  order.resize(logits.size());
  std::iota(order.begin(), order.end(), 0);
  size_t count = options.topK == 0
                     ? order.size()
                     : std::min<uint64_t>(options.topK, order.size());
  if (count < order.size() || options.topP < 1)
    std::partial_sort(order.begin(), order.begin() + count, order.end(),
                      [&](int64_t lhs, int64_t rhs) {
                        return std::pair(logits[rhs], lhs) <
                               std::pair(logits[lhs], rhs);
                      });
  sums.resize(count);
  double total = 0;
  for (size_t place = 0; place < count; ++place) {
    total +=
        std::exp((double(logits[order[place]]) - *best) / options.temperature);
    sums[place] = total;
  }
  // The fewest that hold that share.
  auto last = std::lower_bound(sums.begin(), sums.end(), options.topP * total);
  // The standard's distributions differ from one library to the next.
  double fraction = std::ldexp(double(random() >> 11), -53);
  return order[std::upper_bound(sums.begin(), last, fraction * *last) -
               sums.begin()];
}

} // namespace precast::generate
