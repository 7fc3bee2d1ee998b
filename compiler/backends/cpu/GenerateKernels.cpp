#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/KernelBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

#define GEN_PASS_DEF_GENERATEKERNELSPASS
#include "compiler/backends/cpu/Passes.h.inc"

namespace {
/// The module of kernels, in which each is stored once.
class KernelLibrary {
public:
  explicit KernelLibrary(ModuleOp parent) {
    auto builder = OpBuilder::atBlockBegin(parent.getBody());
    module = ModuleOp::create(builder, parent.getLoc(), kBackendName);
  }

  /// Returns the kernel's entry point.
  uint32_t add(OwningOpRef<func::FuncOp> kernel) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    kernel->print(stream, OpPrintingFlags().printGenericOpForm());
    auto [entry, isNew] = entries.try_emplace(text, entries.size());
    if (isNew) {
      kernel->setName(("kernel" + Twine(entry->second)).str());
      module.push_back(kernel.release());
    }
    return entry->second;
  }

private:
  ModuleOp module;
  llvm::StringMap<uint32_t> entries;
};
} // namespace

static LogicalResult replaceByDispatch(graph::FusionOp fusion,
                                       const Target &target,
                                       KernelLibrary &library) {
  // Nothing uses it.
  if (fusion.getNumResults() == 0) {
    fusion.erase();
    return success();
  }
  if (fusion.getNumResults() > 1)
    return fusion.emitOpError("must have one result to become a kernel");
  for (Operation &op : fusion.getBody()->without_terminator())
    if (std::optional<std::string> reason = whyNoKernel(&op))
      return op.emitOpError() << "has no cpu kernel: " << *reason;

  OpBuilder builder(fusion);
  KernelBuilder kernel(fusion, builder, target);
  generateKernel(kernel, fusion);
  uint32_t entry = library.add(kernel.finish());
  auto dispatch = graph::DispatchOp::create(
      builder, fusion.getLoc(), fusion.getResultTypes(), kBackendName, entry,
      kernel.getInputTensors(), /*workspace=*/nullptr);
  fusion.replaceAllUsesWith(dispatch);
  fusion.erase();
  return success();
}

namespace {
struct GenerateKernelsPass
    : impl::GenerateKernelsPassBase<GenerateKernelsPass> {
  void runOnOperation() override {
    const Target *target = getTarget(getOperation());
    if (!target)
      return signalPassFailure();
    SmallVector<graph::FusionOp> fusions;
    getOperation().walk([&](graph::FusionOp op) { fusions.push_back(op); });
    if (fusions.empty())
      return;

    KernelLibrary library(getOperation());
    for (graph::FusionOp fusion : fusions)
      if (failed(replaceByDispatch(fusion, *target, library)))
        return signalPassFailure();
    // The weights as they were before packing.
    getOperation().walk([](graph::ConstantOp constant) {
      if (constant->use_empty())
        constant.erase();
    });
  }
};
} // namespace

} // namespace mlir::precast::cpu
