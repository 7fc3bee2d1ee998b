#ifndef PRECAST_RUNTIME_EXTENSIONS_PREPAREDINPUTS_H
#define PRECAST_RUNTIME_EXTENSIONS_PREPAREDINPUTS_H

#include "runtime/core/Session.h"
#include "runtime/platform/Buffer.h"

namespace precast::runtime {

enum class InputFill : uint8_t {
  /// The stored value 1, whatever the quantization.
  Ones,
  /// Floats from -1 to 1, any value for integers of up to 16 bits, and 0 or 1
  /// for bools and for wider integers, which are likely to be indices.
  Random,
};

struct InputOptions {
  InputFill fill = InputFill::Ones;
  uint32_t seed = 0;
  /// Scalars count too.
  size_t maxInputs = 1024;
  /// For the data of all tensors together.
  size_t maxBytes = size_t(1) << 30;
};

/// Owns made-up values for the tensor inputs of a method, at their greatest
/// shapes. It must outlive the runs that read them.
class PreparedInputs {
public:
  /// Checks the limits, then allocates, fills and binds. Scalars are left
  /// alone.
  static Result<PreparedInputs> create(Session &session, const Method &method,
                                       const InputOptions &options = {});

  /// One for each input. That of a scalar has no data.
  Span<const Tensor> getTensors() const {
    return {reinterpret_cast<const Tensor *>(storage.data()), count};
  }

private:
  PreparedInputs(Buffer storage, size_t count)
      : storage(std::move(storage)), count(count) {}

  /// The tensors, then the data of each.
  Buffer storage;
  size_t count;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_PREPAREDINPUTS_H
