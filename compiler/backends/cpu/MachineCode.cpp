#include "compiler/backends/cpu/MachineCode.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::precast::cpu {

/// LLVM may call these whatever it is told. The linker drops them if unused.
static constexpr StringLiteral kHelpers = R"(
define hidden ptr @memset(ptr %to, i32 %value, i64 %size) {
  %byte = trunc i32 %value to i8
  call void @llvm.memset.inline.p0.i64(ptr %to, i8 %byte, i64 %size, i1 false)
  ret ptr %to
}
define hidden ptr @memcpy(ptr %to, ptr %from, i64 %size) {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %to, ptr %from, i64 %size,
                                          i1 false)
  ret ptr %to
}
)";

/// The generators have unrolled and vectorized to fit the registers, and only
/// their index arithmetic needs tidying. -O2 takes longer, and reassociates a
/// tile's integer sums into more registers than there are.
static constexpr StringLiteral kOptimizations =
    "always-inline,function(early-cse,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),"
    "early-cse,simplifycfg,instcombine<no-verify-fixpoint>)";

static std::unique_ptr<llvm::TargetMachine> createMachine(const Target &target,
                                                          Location loc) {
  [[maybe_unused]] static const bool isInitialized = [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    return true;
  }();
  llvm::Triple triple(target.triple);
  std::string error;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, error);
  if (!backend) {
    emitError(loc) << error;
    return nullptr;
  }

  // The baseline CPU plus listed features, so that the list is complete.
  std::string features;
  for (StringRef feature : target.features)
    features += ("+" + feature + ",").str();
  llvm::TargetOptions options;
  options.FunctionSections = true;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, triple.isX86() ? "x86-64" : "generic", features, options,
      llvm::Reloc::PIC_, llvm::CodeModel::Small,
      llvm::CodeGenOptLevel::Default));
}

static void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, kOptimizations));
  passes.run(module, modules);
}

FailureOr<SmallString<0>> compileToObject(ModuleOp kernels,
                                          const Target &target) {
  std::unique_ptr<llvm::TargetMachine> machine =
      createMachine(target, kernels.getLoc());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(kernels, context);
  if (!machine || !module)
    return failure();
  llvm::SMDiagnostic error;
  if (llvm::parseAssemblyInto(llvm::MemoryBufferRef(kHelpers, "helpers"),
                              module.get(), /*Index=*/nullptr, error))
    return kernels.emitError() << error.getMessage();

  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  for (llvm::Function &function : *module) {
    if (function.isDeclaration())
      continue;
    function.setDSOLocal(true);
    function.addFnAttr(llvm::Attribute::NoUnwind);
    function.addFnAttr("no-builtins");
    function.addFnAttr("tune-cpu", target.tuning);
  }
  optimize(*module, *machine);

  SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr,
                                   llvm::CodeGenFileType::ObjectFile))
    return kernels.emitError() << "LLVM cannot emit code for " << target.name;
  passes.run(*module);
  return object;
}

} // namespace mlir::precast::cpu
