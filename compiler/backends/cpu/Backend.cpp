#include "compiler/backends/Backend.h"

#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "compiler/backends/cpu/Target.h"
#include "compiler/backends/cpu/kernels/Support.h"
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

static void buildMachineCodePipeline(OpPassManager &passes) {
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

static void buildPipeline(OpPassManager &passes) {
  passes.addPass(createSplitBatchPass());
  passes.addPass(createFusePass());
  passes.addPass(createChainRowsPass());
  passes.addPass(createGenerateKernelsPass());
  buildMachineCodePipeline(passes);
}

namespace {
/// It has no rewrites or encoding rules of its own, so a model quantizes alike
/// for every CPU and for none.
class CpuBackend : public Backend {
public:
  explicit CpuBackend(bool isNarrow) : isNarrow(isNarrow) {}

  std::optional<std::string> whyUnsupported(Operation *op,
                                            Types) const override {
    if (isNarrow && isa<graph::CastOp>(op) &&
        graph::getElementType(op->getOperand(0)).isInteger(64))
      return "a 32-bit CPU has no instruction for it";
    return whyNoKernel(op);
  }

  bool isHost() const override { return true; }

  void buildLoweringPipeline(OpPassManager &passes) const override {
    buildPipeline(passes);
  }

private:
  bool isNarrow;
};
} // namespace

static std::unique_ptr<Backend> create(graph::BackendAttr choice,
                                       Location loc) {
  auto targets = parseTargets(choice.getTarget());
  if (!targets) {
    emitError(loc) << llvm::toString(targets.takeError());
    return nullptr;
  }
  return std::make_unique<CpuBackend>(llvm::any_of(
      *targets, [](const Target &each) { return each.triple.isArch32Bit(); }));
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
  PassPipelineRegistration<>("cpu-compile-kernels",
                             "Turns generated kernels into a delegate's blob",
                             buildMachineCodePipeline);
}

} // namespace mlir::precast::cpu
