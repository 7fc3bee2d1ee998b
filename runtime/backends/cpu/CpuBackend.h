#ifndef PRECAST_RUNTIME_BACKENDS_CPU_CPUBACKEND_H
#define PRECAST_RUNTIME_BACKENDS_CPU_CPUBACKEND_H

#include "runtime/core/Backend.h"

namespace precast::runtime::cpu {

/// Runs the machine code in a program. An application that lends this to a
/// session trusts the program as it would a shared library.
const Backend &getBackend();

/// Says how much memory code needs, whichever CPU it is for, and runs none.
const Backend &getMeasuringBackend();

} // namespace precast::runtime::cpu

#endif // PRECAST_RUNTIME_BACKENDS_CPU_CPUBACKEND_H
