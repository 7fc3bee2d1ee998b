#ifndef PRECAST_COMPILER_BACKENDS_QNN_QUANTIZERRULES_H
#define PRECAST_COMPILER_BACKENDS_QNN_QUANTIZERRULES_H

#include "compiler/backends/EncodingRules.h"
#include "compiler/backends/qnn/Soc.h"

namespace mlir::precast::qnn {

/// The HTP's rules for `op`, with activations of `bits` bits.
EncodingRules getEncodingRules(Operation *op, unsigned bits,
                               const Fleet &fleet);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_QUANTIZERRULES_H
