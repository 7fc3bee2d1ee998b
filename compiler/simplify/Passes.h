#ifndef PRECAST_COMPILER_SIMPLIFY_PASSES_H
#define PRECAST_COMPILER_SIMPLIFY_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/simplify/Passes.h.inc"

void buildSimplifyPipeline(OpPassManager &passes);
/// The part of it that comes before the backends' rewrites.
void buildCommonSimplifyPipeline(OpPassManager &passes);
/// The part of it that cancels transposes, for a pass manager of functions.
void buildLayoutPipeline(OpPassManager &method);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SIMPLIFY_PASSES_H
