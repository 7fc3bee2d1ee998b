#include "compiler/backends/Backend.h"

#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "compiler/backends/cpu/Target.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::precast::cpu {

static void buildPipeline(OpPassManager &passes) {
  passes.addPass(createFusePass());
  passes.addPass(createGenerateKernelsPass());

  OpPassManager &kernels = passes.nest<ModuleOp>();
  kernels.addPass(createCSEPass());
  kernels.addPass(createSCFToControlFlowPass());
  kernels.addPass(createConvertVectorToLLVMPass());
  kernels.addPass(createConvertMathToLLVMPass());
  kernels.addPass(createFinalizeMemRefToLLVMConversionPass());
  kernels.addPass(createArithToLLVMConversionPass());
  kernels.addPass(createConvertControlFlowToLLVMPass());
  kernels.addPass(createUBToLLVMConversionPass());
  ConvertFuncToLLVMPassOptions functions;
  functions.useBarePtrCallConv = true;
  kernels.addPass(createConvertFuncToLLVMPass(functions));
  kernels.addPass(createReconcileUnrealizedCastsPass());
  kernels.addPass(createExportKernelsPass());

  passes.addPass(createLinkPass());
}

namespace {
/// It has no rewrites or encoding rules of its own, so a model quantizes alike
/// for every CPU and for none.
class CpuBackend : public Backend {
public:
  std::optional<std::string> whyUnsupported(Operation *op,
                                            Types) const override {
    return whyNoKernel(op);
  }
  void buildLoweringPipeline(OpPassManager &passes) const override {
    buildPipeline(passes);
  }
};
} // namespace

static std::unique_ptr<Backend> create(StringRef target, Location loc) {
  if (findTarget(target))
    return std::make_unique<CpuBackend>();
  InFlightDiagnostic error = emitError(loc);
  error << "no code can be generated for the target \"" << target
        << "\"; there are: portable";
  for (const Target &known : getTargets())
    error << ", " << known.name;
  return nullptr;
}

static void addDialects(DialectRegistry &registry) {
  OpPassManager passes(ModuleOp::getOperationName());
  buildPipeline(passes);
  passes.getDependentDialects(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void registerBackend() {
  precast::registerBackend({kBackendName, create, addDialects});
  registerCpuPasses();
}

} // namespace mlir::precast::cpu
