#include "runtime/bindings/c/Boundary.h"

namespace precast::runtime::c {

static_assert(int(StatusCode::InvalidArgument) == PRECAST_INVALID_ARGUMENT &&
              int(StatusCode::InvalidFile) == PRECAST_INVALID_FILE &&
              int(StatusCode::WrongWeights) == PRECAST_WRONG_WEIGHTS &&
              int(StatusCode::Unsupported) == PRECAST_UNSUPPORTED &&
              int(StatusCode::NotFound) == PRECAST_NOT_FOUND &&
              int(StatusCode::OutOfMemory) == PRECAST_OUT_OF_MEMORY &&
              int(StatusCode::RunFailed) == PRECAST_RUN_FAILED &&
              int(StatusCode::SystemError) == PRECAST_SYSTEM_ERROR);

precast_status report(const Status &status, precast_error *error) {
  if (error && !status.ok()) {
    std::strncpy(error->message, status.message(), sizeof(error->message) - 1);
    error->message[sizeof(error->message) - 1] = '\0';
  }
  return static_cast<precast_status>(status.code());
}

} // namespace precast::runtime::c

uint32_t precast_abi_version() { return PRECAST_ABI_VERSION; }
