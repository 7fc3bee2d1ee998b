#ifndef PRECAST_RUNTIME_CORE_RESULT_H
#define PRECAST_RUNTIME_CORE_RESULT_H

#include "runtime/core/Span.h"

#include <cstdint>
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

/// What replaces one `{}` of a message: an integer, text or a shape. printf is
/// avoided because it costs a microcontroller more than the rest of the core.
struct MessageArgument {
  enum class Kind : uint8_t { Signed, Unsigned, CString, Text, Shape };

  template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
  MessageArgument(T value)
      : kind(std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned),
        number(static_cast<uint64_t>(value)) {}
  MessageArgument(const char *text) : kind(Kind::CString), data(text) {}
  MessageArgument(std::string_view text)
      : kind(Kind::Text), number(text.size()), data(text.data()) {}
  MessageArgument(Span<const int64_t> shape)
      : kind(Kind::Shape), number(shape.size()), data(shape.data()) {}

  Kind kind;
  /// The integer, or the length of `data`.
  uint64_t number = 0;
  const void *data = nullptr;
};

/// Success, or a code and a one-line message. The message is held inline, so
/// that failing needs no allocation; one that does not fit ends in "...".
class [[nodiscard]] Status {
public:
  Status() { text[0] = '\0'; }

  /// Out of line, so that errors with like arguments share their code.
  template <typename... Arguments>
  [[gnu::noinline]] Status(StatusCode code, const char *format,
                           Arguments... arguments)
      : statusCode(code) {
    append(format, arguments...);
  }

  bool ok() const { return statusCode == StatusCode::Ok; }
  StatusCode code() const { return statusCode; }
  const char *message() const { return text; }

  /// Continues the message.
  template <typename... Arguments>
  void append(const char *format, const Arguments &...arguments) {
    if constexpr (sizeof...(arguments) == 0) {
      appendFormatted(format, {});
    } else {
      const MessageArgument list[] = {MessageArgument(arguments)...};
      appendFormatted(format, list);
    }
  }

  /// This error, with "context: " before its message.
  template <typename... Arguments>
  Status withContext(const char *format, const Arguments &...arguments) const {
    Status result(statusCode, format, arguments...);
    result.append(": {}", message());
    return result;
  }

private:
  static constexpr size_t kCapacity = 508;

  void appendFormatted(const char *format,
                       Span<const MessageArgument> arguments);
  void appendArgument(const MessageArgument &argument);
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
