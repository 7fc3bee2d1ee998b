#ifndef PRECAST_TOOLS_PRECAST_GENERATE_DECODER_H
#define PRECAST_TOOLS_PRECAST_GENERATE_DECODER_H

#include "runtime/extensions/Module.h"

#include <map>
#include <optional>

namespace precast::generate {

/// A method that takes the next tokens of a text, and gives the logits of the
/// one after them. docs/language-models.md describes its ports.
class Decoder {
public:
  /// `module` must outlive it.
  static runtime::Result<Decoder> open(runtime::Module &module,
                                       const runtime::Method &method);

  /// The most tokens that its cache holds, if the program says.
  std::optional<int64_t> getContext() const { return context; }

  /// Appends tokens to the text, in as few runs as the method's shapes allow.
  runtime::Status feed(runtime::Span<const int64_t> tokens);

  /// For the token after those that were fed. See `Sampler::pick`.
  const std::vector<float> &getLogits() const { return logits; }

private:
  enum class Role : uint8_t { Tokens, Positions, Mask };

  Decoder(runtime::Module &module, const runtime::Method &method)
      : module(&module), method(method) {}

  runtime::Status findInputs();
  bool takes(int64_t count) const;
  runtime::Status run(runtime::Span<const int64_t> tokens);
  runtime::Status readLogits(const runtime::Tensor &output);

  runtime::Module *module;
  runtime::Method method;
  std::map<Role, size_t> inputs;
  std::optional<int64_t> context;
  int64_t length = 0;
  std::vector<float> logits;
};

} // namespace precast::generate

#endif // PRECAST_TOOLS_PRECAST_GENERATE_DECODER_H
