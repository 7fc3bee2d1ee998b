// The conventions of the C API: errors, null pointers and structs that grow.

#ifndef PRECAST_RUNTIME_BINDINGS_C_BOUNDARY_H
#define PRECAST_RUNTIME_BINDINGS_C_BOUNDARY_H

#include "precast/status.h"
#include "runtime/core/Result.h"

#include <cstring>
#include <initializer_list>

namespace precast::runtime::c {

precast_status report(const Status &status, precast_error *error);

/// The body of a function of the API: refuses null among `required`, and then
/// reports what `body` returns.
template <typename Body>
precast_status guard(precast_error *error,
                     std::initializer_list<const void *> required, Body body) {
  for (const void *pointer : required)
    if (!pointer)
      return report(
          Status(StatusCode::InvalidArgument, "a required pointer is null"),
          error);
  return report(body(), error);
}

/// The same for one that gives a handle, which is null after any failure.
template <typename Handle, typename Body>
precast_status produce(Handle **handle, precast_error *error,
                       std::initializer_list<const void *> required,
                       Body body) {
  if (handle)
    *handle = nullptr;
  return guard(error, required, [&]() -> Status {
    if (!handle)
      return Status(StatusCode::InvalidArgument, "a required pointer is null");
    Result<Handle *> result = body();
    if (result.ok())
      *handle = *result;
    return result.status();
  });
}

template <typename T>
Status store(const Result<T> &result, T *target) {
  if (result.ok())
    *target = *result;
  return result.status();
}

/// Every struct is still at its first version. One that grows must go on taking
/// its earlier sizes, as test/compatibility checks.
template <typename Struct>
Status checkSize(const Struct &given) {
  if (given.struct_size < sizeof(Struct))
    return Status(StatusCode::InvalidArgument,
                  "struct_size must be at least {}, found {}", sizeof(Struct),
                  given.struct_size);
  return {};
}

/// Null gives zeros. Fields of a newer header must be zero, since ignoring one
/// would not be what the caller asked for.
template <typename Struct>
Result<Struct> readOptions(const Struct *given) {
  if (!given)
    return Struct{};
  PRECAST_RETURN_IF_ERROR(checkSize(*given));
  for (size_t index = sizeof(Struct); index < given->struct_size; ++index)
    if (reinterpret_cast<const uint8_t *>(given)[index] != 0)
      return Status(StatusCode::Unsupported,
                    "an option is newer than ABI version {}",
                    PRECAST_ABI_VERSION);
  return *given;
}

/// Zeroes a struct to be filled in, the fields of a newer header too.
template <typename Struct>
Status clearInfo(Struct &info) {
  PRECAST_RETURN_IF_ERROR(checkSize(info));
  size_t size = info.struct_size;
  std::memset(&info, 0, size);
  info.struct_size = size;
  return {};
}

} // namespace precast::runtime::c

#endif // PRECAST_RUNTIME_BINDINGS_C_BOUNDARY_H
