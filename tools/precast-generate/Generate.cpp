#include "tools/precast-generate/Generate.h"

#include <algorithm>
#include <chrono>

namespace precast::generate {

using namespace runtime;

Result<Generation> generate(Decoder &decoder, const Request &request,
                            const std::function<void(int64_t)> &onToken) {
  using Clock = std::chrono::steady_clock;
  int64_t context = std::min(decoder.getContext().value_or(INT64_MAX),
                             request.context.value_or(INT64_MAX));
  int64_t room = context - int64_t(request.prompt.size());
  if (request.prompt.empty() || room < 0)
    return Status(StatusCode::InvalidArgument,
                  "the prompt has {} tokens, but the context holds 1 to {}",
                  request.prompt.size(), context);

  Generation result;
  Sampler sampler(request.sampling);
  std::vector<int64_t> &tokens = result.tokens;
  const std::vector<int64_t> &stops = request.stopTokens;
  while (int64_t(tokens.size()) < request.maxNew) {
    if (int64_t(tokens.size()) == room) {
      result.stop = Stop::ContextFull;
      break;
    }
    Clock::time_point start = Clock::now();
    PRECAST_RETURN_IF_ERROR(tokens.empty() ? decoder.feed(request.prompt)
                                           : decoder.feed({&tokens.back(), 1}));
    int64_t token = sampler.pick(decoder.getLogits());
    (tokens.empty() ? result.prefillSeconds : result.decodeSeconds) +=
        std::chrono::duration<double>(Clock::now() - start).count();
    tokens.push_back(token);
    onToken(token);
    if (std::find(stops.begin(), stops.end(), token) != stops.end()) {
      result.stop = Stop::StopToken;
      break;
    }
  }
  return result;
}

} // namespace precast::generate
