#ifndef PRECAST_COMPILER_PLAN_PASSES_H
#define PRECAST_COMPILER_PLAN_PASSES_H

#include "dialects/program/ProgramOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/plan/Passes.h.inc"

void buildPlanPipeline(OpPassManager &passes);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_PASSES_H
