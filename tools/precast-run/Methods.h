#ifndef PRECAST_TOOLS_PRECAST_RUN_METHODS_H
#define PRECAST_TOOLS_PRECAST_RUN_METHODS_H

#include "runtime/core/Program.h"

#include <optional>
#include <string>

namespace precast::run {

/// With no name, the only method, or else `forward`.
runtime::Result<runtime::Method>
chooseMethod(const runtime::Program &program,
             const std::optional<std::string> &name);

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_METHODS_H
