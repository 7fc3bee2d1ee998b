#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/KernelBuilder.h"
#include "compiler/backends/cpu/kernels/Support.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

#define GEN_PASS_DEF_GENERATEKERNELSPASS
#include "compiler/backends/cpu/Passes.h.inc"

namespace {
/// A kernel, as it was generated for each target.
using Variants = SmallVector<OwningOpRef<func::FuncOp>, 1>;

/// The modules of kernels, in which each is stored once.
class KernelLibrary {
public:
  KernelLibrary(ModuleOp parent, size_t targets) {
    auto builder = OpBuilder::atBlockBegin(parent.getBody());
    for (size_t target = 0; target < targets; ++target)
      modules.push_back(ModuleOp::create(builder, parent.getLoc(),
                                         getKernelModuleName(target)));
  }

  /// Returns the kernel's entry point.
  uint32_t add(Variants variants) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    for (OwningOpRef<func::FuncOp> &kernel : variants)
      kernel->print(stream, OpPrintingFlags().printGenericOpForm());
    auto [entry, isNew] = entries.try_emplace(text, entries.size());
    if (isNew)
      for (auto [kernel, module] : llvm::zip(variants, modules)) {
        kernel->setName(("kernel" + Twine(entry->second)).str());
        module.push_back(kernel.release());
      }
    return entry->second;
  }

private:
  SmallVector<ModuleOp, 1> modules;
  llvm::StringMap<uint32_t> entries;
};
} // namespace

static LogicalResult checkOps(graph::FusionOp fusion) {
  for (Operation &op : fusion.getBody()->without_terminator()) {
    if (auto inner = dyn_cast<graph::FusionOp>(op)) {
      if (!canChainRows(inner, fusion))
        return inner.emitOpError("cannot be computed by rows for its user");
      if (failed(checkOps(inner)))
        return failure();
    } else if (std::optional<std::string> reason = whyNoKernel(&op)) {
      return op.emitOpError() << "has no cpu kernel: " << *reason;
    }
  }
  return success();
}

/// Adds those of `own` that `all` lacks, and gives the place of each there.
static SmallVector<int32_t> merge(const graph::Extents &own,
                                  graph::Extents &all) {
  return llvm::map_to_vector(own, [&](const graph::Extent &extent) -> int32_t {
    if (!llvm::is_contained(all, extent))
      all.push_back(extent);
    return llvm::find(all, extent) - all.begin();
  });
}

static LogicalResult replaceByDispatch(graph::FusionOp fusion,
                                       ArrayRef<Target> targets,
                                       KernelLibrary &library) {
  // Nothing uses it.
  if (fusion.getNumResults() == 0) {
    fusion.erase();
    return success();
  }
  if (fusion.getNumResults() > 1)
    return fusion.emitOpError("must have one result to become a kernel");
  if (failed(checkOps(fusion)))
    return failure();

  OpBuilder builder(fusion);
  // A call passes the weights as each target has packed them.
  llvm::SetVector<Value> inputs;
  SmallVector<SmallVector<Value>, 1> ownInputs;
  graph::Extents scalars;
  Variants variants;
  int64_t scratch = 0;
  for (const Target &target : targets) {
    KernelBuilder kernel(fusion, builder, target);
    generateKernel(kernel, fusion);
    variants.push_back(kernel.finish());
    inputs.insert_range(ownInputs.emplace_back(kernel.getInputTensors()));
    scratch = std::max(scratch, kernel.getScratchBytes());
    if (!kernel.getScalars().empty())
      (*variants.back())
          ->setDiscardableAttr(kScalarSlotsAttrName,
                               builder.getDenseI32ArrayAttr(
                                   merge(kernel.getScalars(), scalars)));
  }
  SmallVector<Value> reusable = findReusableInputs(fusion);
  auto locate = [&](ArrayRef<Value> values, ArrayRef<Value> among) {
    return llvm::map_to_vector(values, [&](Value value) -> int32_t {
      return llvm::find(among, value) - among.begin();
    });
  };
  for (auto [kernel, own] : llvm::zip(variants, ownInputs)) {
    SmallVector<int32_t> slots = locate(own, inputs.getArrayRef());
    slots.push_back(inputs.size());
    (*kernel)->setDiscardableAttr(kSlotsAttrName,
                                  builder.getDenseI32ArrayAttr(slots));
    SmallVector<int32_t> shared = locate(reusable, own);
    shared.push_back(own.size());
    if (!reusable.empty())
      (*kernel)->setDiscardableAttr(kSharedAttrName,
                                    builder.getDenseI32ArrayAttr(shared));
  }
  auto dispatch = graph::DispatchOp::create(
      builder, fusion.getLoc(), fusion.getResultTypes(), kBackendName,
      library.add(std::move(variants)), inputs.getArrayRef(),
      scratch > 0 ? builder.getI64IntegerAttr(scratch) : nullptr,
      reusable.empty() ? nullptr
                       : builder.getDenseI32ArrayAttr(
                             locate(reusable, inputs.getArrayRef())),
      scalars.empty() ? nullptr : builder.getAttr<graph::ExtentsAttr>(scalars));
  fusion.replaceAllUsesWith(dispatch);
  fusion.erase();
  return success();
}

template <typename Op>
static void eraseUnused(ModuleOp module) {
  module.walk([](Op op) {
    if (op->use_empty())
      op.erase();
  });
}

namespace {
struct GenerateKernelsPass
    : impl::GenerateKernelsPassBase<GenerateKernelsPass> {
  void runOnOperation() override {
    auto targets = getTargets(getOperation());
    if (failed(targets))
      return signalPassFailure();
    SmallVector<graph::FusionOp> fusions;
    getOperation().walk<WalkOrder::PreOrder>([&](graph::FusionOp op) {
      fusions.push_back(op);
      return WalkResult::skip();
    });
    if (fusions.empty())
      return;

    KernelLibrary library(getOperation(), targets->size());
    for (graph::FusionOp fusion : fusions)
      if (failed(replaceByDispatch(fusion, *targets, library)))
        return signalPassFailure();
    // The weights as they were before packing.
    eraseUnused<graph::ReshapeOp>(getOperation());
    eraseUnused<graph::DequantizeBlocksOp>(getOperation());
    eraseUnused<graph::ConstantOp>(getOperation());
  }
};
} // namespace

} // namespace mlir::precast::cpu
