#ifndef PRECAST_RUNTIME_KERNELS_QUANTIZE_H
#define PRECAST_RUNTIME_KERNELS_QUANTIZE_H

#include "runtime/kernels/Elements.h"

namespace precast::kernels {

/// Sets every element to `real`, quantized. `checkEncoding` must accept the
/// tensor.
void fillQuantized(const Tensor &tensor, float real);

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_QUANTIZE_H
