#ifndef EXAMPLE_RUNTIME_H
#define EXAMPLE_RUNTIME_H

#include "runtime/core/Backend.h"

namespace example {

const precast::runtime::Backend &getRuntimeHalf();

} // namespace example

#endif // EXAMPLE_RUNTIME_H
