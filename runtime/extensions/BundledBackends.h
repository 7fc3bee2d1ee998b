#ifndef PRECAST_RUNTIME_EXTENSIONS_BUNDLEDBACKENDS_H
#define PRECAST_RUNTIME_EXTENSIONS_BUNDLEDBACKENDS_H

#include "runtime/core/Backend.h"

namespace precast::runtime {

/// Every backend that ships with Precast.
Span<const Backend *const> getBundledBackends();

/// Those of them that run no machine code from a program.
Span<const Backend *const> getCodelessBackends();

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_BUNDLEDBACKENDS_H
