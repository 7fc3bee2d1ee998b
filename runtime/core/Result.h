#ifndef PRECAST_RUNTIME_CORE_RESULT_H
#define PRECAST_RUNTIME_CORE_RESULT_H

#include "runtime/core/MessageArguments.h"

#include <cstdarg>
#include <optional>
#include <string_view>

namespace precast::runtime {

enum class StatusCode : uint8_t {
  Ok,
  /// A type, shape, attribute or buffer does not suit what it was given to.
  InvalidArgument,
  /// A file is foreign, cut short, damaged or inconsistent.
  InvalidFile,
  /// The weights are not the ones that the program was compiled with.
  WrongWeights,
  /// Well formed, but beyond this runtime, this build or this machine.
  Unsupported,
  /// No file, method or port has that name.
  NotFound,
  OutOfMemory,
  /// The data stopped a run: a failed check, or an index out of range.
  RunFailed,
  /// The operating system refused.
  SystemError,
};

/// Success, or a code and a one-line message. The message is held inline, so
/// that failing needs no allocation; one that does not fit ends in "...".
class [[nodiscard]] Status {
public:
  Status() { text[0] = '\0'; }

  template <typename... Arguments>
  [[gnu::always_inline]] Status(StatusCode code, const char *format,
                                const Arguments &...arguments)
      : Status(format, code, message::kKinds<Arguments...>,
               message::pass(message::convert(arguments))...) {}

  bool ok() const { return statusCode == StatusCode::Ok; }
  StatusCode code() const { return statusCode; }
  const char *message() const { return text; }

  /// Continues the message.
  template <typename... Arguments>
  [[gnu::always_inline]] void append(const char *format,
                                     const Arguments &...arguments) {
    appendPacked(format, message::kKinds<Arguments...>,
                 message::pass(message::convert(arguments))...);
  }

  /// This error, with "context: " before its message.
  template <typename... Arguments>
  Status withContext(const char *format, const Arguments &...arguments) const {
    Status result(statusCode, format, arguments...);
    result.append(": {}", message());
    return result;
  }

private:
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
  /// Several of these are on the stack at once, and a microcontroller's is
  /// small.
  static constexpr size_t kCapacity = 124;
#else
  static constexpr size_t kCapacity = 508;
#endif

  Status(const char *format, StatusCode code, uint32_t kinds, ...);
  void appendPacked(const char *format, uint32_t kinds, ...);
  void appendFormatted(const char *format, uint32_t kinds, va_list arguments);
  void appendInteger(uint64_t bits, bool isSigned);
  void appendText(std::string_view piece);

  StatusCode statusCode = StatusCode::Ok;
  uint16_t length = 0;
  char text[kCapacity];
};

/// A value, or the error that prevented it.
template <typename T>
class [[nodiscard]] Result {
public:
  Result(T value) : value(std::move(value)) {}
  /// `error` must not be a success.
  Result(const Status &error) : error(error) {}

  bool ok() const { return value.has_value(); }
  const Status &status() const { return error; }

  /// These need `ok()`.
  T &operator*() { return *value; }
  const T &operator*() const { return *value; }
  T *operator->() { return &*value; }
  const T *operator->() const { return &*value; }

private:
  std::optional<T> value;
  Status error;
};

} // namespace precast::runtime

/// Returns from the enclosing function if `expression`, a Status, is an error.
#define PRECAST_RETURN_IF_ERROR(expression)                                    \
  do {                                                                         \
    if (::precast::runtime::Status outcome = (expression); !outcome.ok())      \
      return outcome;                                                          \
  } while (false)

#endif // PRECAST_RUNTIME_CORE_RESULT_H
