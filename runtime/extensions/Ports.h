#ifndef PRECAST_RUNTIME_EXTENSIONS_PORTS_H
#define PRECAST_RUNTIME_EXTENSIONS_PORTS_H

#include "runtime/core/Method.h"

namespace precast::runtime {

/// An array as the value of an input. One of rank 0 stands for a scalar, and
/// one with no data for the value of an input that is fixed.
Result<Value> toInputValue(const PortInfo &port, const Tensor &array);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_PORTS_H
