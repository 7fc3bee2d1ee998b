#ifndef PRECAST_COMPILER_QUANTIZE_PASSES_H
#define PRECAST_COMPILER_QUANTIZE_PASSES_H

#include "compiler/quantize/Options.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/quantize/Passes.h.inc"

std::unique_ptr<Pass> createQuantizePass(const QuantizeOptions &options);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_PASSES_H
