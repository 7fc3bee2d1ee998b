#include "compiler/backends/cpu/MachineCode.h"

#include "compiler/support/Machines.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"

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
/// tile's integer sums into more registers than there are. The inliner keeps
/// `noalias` only for pointers that it can follow, so their descriptors go
/// first.
static constexpr StringLiteral kOptimizations =
    "function(early-cse),always-inline,function(early-cse,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),"
    "early-cse,simplifycfg,instcombine<no-verify-fixpoint>)";

static std::unique_ptr<llvm::TargetMachine> createMachine(const Target &target,
                                                          Location loc) {
  // The baseline CPU plus listed features, so that the list is complete.
  std::string features;
  for (StringRef feature : target.features)
    features += ("+" + feature + ",").str();
  StringRef triple = "x86_64-unknown-linux-gnu";
  if (target.triple.isAArch64()) {
    triple = "aarch64-unknown-linux-gnu";
    // Android, Apple and Windows each keep it for themselves.
    features += "+reserve-x18";
    // On the cores that have this, a pair of loads is more work than two.
    if (target.has("i8mm"))
      features += ",+disable-ldp";
  } else if (target.triple.isThumb()) {
    // No float crosses an entry point, so this suits either convention.
    triple = "thumbv7em-unknown-none-eabihf";
  }
  return precast::createMachine(llvm::Triple(triple), features, loc);
}

/// On a 32-bit CPU an index fits 32 bits, and a wider division is a library's.
static void narrowDivisions(llvm::Function &function) {
  for (llvm::Instruction &wide :
       llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *division = dyn_cast<llvm::BinaryOperator>(&wide);
    if (!division || !division->isIntDivRem() ||
        !wide.getType()->isIntegerTy(64))
      continue;
    llvm::IRBuilder<> builder(&wide);
    llvm::Value *lhs =
        builder.CreateTrunc(wide.getOperand(0), builder.getInt32Ty());
    llvm::Value *rhs =
        builder.CreateTrunc(wide.getOperand(1), builder.getInt32Ty());
    wide.replaceAllUsesWith(builder.CreateZExt(
        builder.CreateBinOp(division->getOpcode(), lhs, rhs), wide.getType()));
    wide.eraseFromParent();
  }
}

/// Follows the rules of the target's system.
static void adapt(llvm::Function &function, const Target &target,
                  bool isEntryPoint) {
  function.setDSOLocal(true);
  function.addFnAttr(llvm::Attribute::NoUnwind);
  function.addFnAttr("no-builtins");
  function.addFnAttr("tune-cpu", target.schedule);
  // LLVM would otherwise split 512-bit vectors in two.
  if (target.triple.isX86())
    function.addFnAttr("prefer-vector-width",
                       std::to_string(8 * target.vectorBytes));
  if (target.triple.isAArch64())
    function.addFnAttr("frame-pointer", "reserved");
  if (target.triple.isArch32Bit())
    narrowDivisions(function);
  if (!target.triple.isOSWindows())
    return;
  function.addFnAttr(llvm::Attribute::NoRedZone);
  function.addFnAttr("probe-stack", "inline-asm");
  if (isEntryPoint && target.triple.isX86())
    function.setCallingConv(llvm::CallingConv::Win64);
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
                                          const Target &target,
                                          ArrayRef<StringRef> entryPoints) {
  std::unique_ptr<llvm::TargetMachine> machine =
      createMachine(target, kernels.getLoc());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(kernels, context);
  if (!machine || !module)
    return failure();
  llvm::SMDiagnostic error;
  if (target.triple.isArch64Bit() &&
      llvm::parseAssemblyInto(llvm::MemoryBufferRef(kHelpers, "helpers"),
                              module.get(), /*Index=*/nullptr, error))
    return kernels.emitError() << error.getMessage();

  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  DenseSet<StringRef> exported(entryPoints.begin(), entryPoints.end());
  for (llvm::Function &function : *module)
    if (!function.isDeclaration())
      adapt(function, target, exported.contains(function.getName()));
  optimize(*module, *machine);

  SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  if (failed(emitObjectFile(*module, *machine, stream, kernels.getLoc())))
    return failure();
  return object;
}

} // namespace mlir::precast::cpu
