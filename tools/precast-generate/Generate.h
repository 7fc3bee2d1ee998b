#ifndef PRECAST_TOOLS_PRECAST_GENERATE_GENERATE_H
#define PRECAST_TOOLS_PRECAST_GENERATE_GENERATE_H

#include "tools/precast-generate/Decoder.h"
#include "tools/precast-generate/Sampler.h"

#include <functional>

namespace precast::generate {

struct Request {
  std::vector<int64_t> prompt;
  int64_t maxNew = 0;
  std::vector<int64_t> stopTokens;
  /// A limit besides the decoder's own.
  std::optional<int64_t> context;
  SamplingOptions sampling;
};

enum class Stop : uint8_t { MaxNew, StopToken, ContextFull };

struct Generation {
  /// The new ones, with any stop token.
  std::vector<int64_t> tokens;
  Stop stop = Stop::MaxNew;
  /// The prompt gives the first new token, and each of the others takes a step
  /// of decoding.
  double prefillSeconds = 0, decodeSeconds = 0;
};

/// `decoder` has not been fed yet. `onToken` gets each token once it is known.
runtime::Result<Generation>
generate(Decoder &decoder, const Request &request,
         const std::function<void(int64_t)> &onToken);

} // namespace precast::generate

#endif // PRECAST_TOOLS_PRECAST_GENERATE_GENERATE_H
