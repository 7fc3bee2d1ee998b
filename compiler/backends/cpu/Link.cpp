#include "compiler/backends/cpu/Linker.h"
#include "compiler/backends/cpu/MachineCode.h"
#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "runtime/backends/cpu/KernelAbi.h"
#include "runtime/schema/cpu_generated.h"

namespace mlir::precast::cpu {

#define GEN_PASS_DEF_LINKPASS
#include "compiler/backends/cpu/Passes.h.inc"

static flatbuffers::DetachedBuffer
serialize(const LinkedImage &image, ArrayRef<LLVM::LLVMFuncOp> entryPoints,
          const Target &target) {
  namespace schema = ::precast::schema::cpu;
  std::vector<schema::Kernel> kernels;
  for (auto [function, offset] : llvm::zip(entryPoints, image.offsets))
    kernels.emplace_back(
        offset, function->getAttrOfType<IntegerAttr>(kItemsAttrName).getInt(),
        function->getAttrOfType<IntegerAttr>(kScratchAttrName).getInt());

  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<flatbuffers::String>> features;
  for (StringRef feature : target.features)
    features.push_back(builder.CreateString(feature.str()));
  schema::FinishImageBuffer(
      builder, schema::CreateImageDirect(
                   builder, runtime::cpu::kKernelAbiVersion,
                   target.name.str().c_str(), target.architecture.str().c_str(),
                   &features, &image.bytes, &kernels));
  return builder.Release();
}

static LogicalResult replaceByDelegate(ModuleOp kernels, const Target &target) {
  SmallVector<LLVM::LLVMFuncOp> entryPoints;
  SmallVector<StringRef> names;
  for (auto function : kernels.getOps<LLVM::LLVMFuncOp>())
    if (function->hasAttr(kItemsAttrName)) {
      entryPoints.push_back(function);
      names.push_back(function.getName());
    }

  FailureOr<SmallString<0>> object = compileToObject(kernels, target);
  if (failed(object))
    return failure();
  llvm::Expected<LinkedImage> image = linkImage(*object, names);
  if (!image)
    return kernels.emitError() << "cannot link the generated code: "
                               << llvm::toString(image.takeError());

  flatbuffers::DetachedBuffer blob = serialize(*image, entryPoints, target);
  OpBuilder builder(kernels);
  program::DelegateOp::create(builder, kernels.getLoc(), kBackendName,
                              kBackendName, ArrayRef(blob.data(), blob.size()));
  kernels.erase();
  return success();
}

namespace {
struct LinkPass : impl::LinkPassBase<LinkPass> {
  void runOnOperation() override {
    auto kernels = getOperation().lookupSymbol<ModuleOp>(kBackendName);
    if (!kernels)
      return;
    const Target *target = getTarget(getOperation());
    if (!target || failed(replaceByDelegate(kernels, *target)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast::cpu
