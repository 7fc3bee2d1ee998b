// The rules that the `check` functions of several kernels share. A `role` names
// the operand in the message.

#ifndef PRECAST_RUNTIME_KERNELS_CHECKS_H
#define PRECAST_RUNTIME_KERNELS_CHECKS_H

#include "runtime/kernels/Elements.h"

namespace precast::kernels {

template <typename... Arguments>
Status invalid(const char *format, const Arguments &...arguments) {
  return Status(StatusCode::InvalidArgument, format, arguments...);
}

inline Status indexOutOfRange(int64_t index, int64_t extent) {
  return Status(StatusCode::RunFailed,
                "index {} is out of range for an axis of {}", index, extent);
}

/// `value` is one of an enum's values, which lie below `count`.
template <typename Enum>
Status checkChoice(int64_t value, Enum count) {
  if (value < 0 || value >= static_cast<int64_t>(count))
    return invalid("there is no variant {}", value);
  return {};
}

/// How many of each kind of argument a kernel takes.
struct Signature {
  static constexpr size_t kAny = SIZE_MAX;

  size_t minInputs = 1;
  size_t maxInputs = 1;
  size_t ints = 0;
  size_t floats = 0;
  size_t outputs = 1;
  size_t reads = 0;
  size_t writes = 0;
};

Status checkSignature(const KernelCall &call, const Signature &signature);
Status checkCount(const char *what, size_t found, size_t expected);
Status checkAxis(int64_t axis, const Tensor &tensor);
Status checkRank(const char *role, const Tensor &tensor, size_t rank);
Status checkShape(const char *role, const Tensor &tensor,
                  Span<const int64_t> shape);
Status checkType(const char *role, const Tensor &tensor, ElementType type);
Status checkWholeByte(const char *role, const Tensor &tensor);

/// The first `count` axes of `output` are those of `lhs` and `rhs`, broadcast.
/// All three must have one rank.
Status checkBroadcast(const Tensor &lhs, const Tensor &rhs,
                      const Tensor &output, size_t count);

/// An encoding of 4 to 32 bits, for the tensor or along any one axis.
Status checkEncoding(const char *role, const Tensor &tensor);

/// An 8- or 16-bit encoding, for the whole tensor.
Status checkNarrowEncoding(const char *role, const Tensor &tensor);
/// Plain f32.
Status checkReal(const char *role, const Tensor &tensor);

/// Both are f32, or both have a narrow encoding for the whole tensor.
Status checkActivations(const Tensor &input, const Tensor &output);

/// The same, or both are plain and of one type that C++ has arithmetic for.
Status checkNumbersOrActivations(const Tensor &input, const Tensor &output);

/// Both are plain and of one type that C++ has arithmetic for.
Status checkPlainNumbers(const Tensor &input, const Tensor &output);

Status checkIndexType(const Tensor &indices);

/// Equal types, and equal encodings where both have one for the whole tensor.
Status checkSameEncoding(const Tensor &input, const Tensor &output);
/// The same, and they are not packed.
Status checkSameStorage(const Tensor &input, const Tensor &output);

/// The types, the encodings and the bias of a convolution or a matmul. The
/// second input has its output channels along `channelAxis`, and each result
/// sums `depth` products.
Status checkContraction(const KernelCall &call, uint32_t channelAxis,
                        int64_t depth);

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_CHECKS_H
