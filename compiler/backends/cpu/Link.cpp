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

namespace schema = ::precast::schema::cpu;

/// aarch64 code finds its constants by pages of this size, on any system.
static size_t getCodeAlignment(const Target &target) {
  return target.triple.isAArch64() ? 4096 : 64;
}

static flatbuffers::Offset<schema::Image>
serialize(flatbuffers::FlatBufferBuilder &builder, const LinkedImage &image,
          ArrayRef<LLVM::LLVMFuncOp> entryPoints, const Target &target) {
  std::vector<schema::Kernel> kernels;
  for (auto [function, offset] : llvm::zip(entryPoints, image.offsets))
    kernels.emplace_back(
        offset, function->getAttrOfType<IntegerAttr>(kItemsAttrName).getInt(),
        function->getAttrOfType<IntegerAttr>(kScratchAttrName).getInt());
  auto table = builder.CreateVectorOfStructs(kernels);
  auto features = builder.CreateVectorOfStrings(
      std::vector<std::string>(target.features.begin(), target.features.end()));
  auto name = builder.CreateString(target.name);
  auto architecture = builder.CreateString(target.getArchitectureName().str());
  builder.PreAlign(image.bytes.size(), getCodeAlignment(target));
  return schema::CreateImage(builder, name, architecture, features,
                             builder.CreateVector(image.bytes), table);
}

static FailureOr<flatbuffers::Offset<schema::Image>>
buildImage(flatbuffers::FlatBufferBuilder &builder, ModuleOp kernels,
           const Target &target) {
  SmallVector<LLVM::LLVMFuncOp> entryPoints;
  SmallVector<StringRef> names;
  for (auto function : kernels.getOps<LLVM::LLVMFuncOp>())
    if (function->hasAttr(kItemsAttrName)) {
      entryPoints.push_back(function);
      names.push_back(function.getName());
    }

  FailureOr<SmallString<0>> object = compileToObject(kernels, target, names);
  if (failed(object))
    return failure();
  llvm::Expected<LinkedImage> image = linkImage(*object, names);
  if (!image)
    return kernels.emitError() << "cannot link the generated code: "
                               << llvm::toString(image.takeError());
  return serialize(builder, *image, entryPoints, target);
}

static LogicalResult replaceByDelegate(ModuleOp module,
                                       ArrayRef<Target> targets) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<schema::Image>> images;
  size_t alignment = 0;
  for (auto [index, target] : llvm::enumerate(targets)) {
    auto kernels = module.lookupSymbol<ModuleOp>(getKernelModuleName(index));
    if (!kernels)
      return module.emitError() << "expected kernels for " << target.name;
    auto image = buildImage(builder, kernels, target);
    if (failed(image))
      return failure();
    images.push_back(*image);
    alignment = std::max(alignment, getCodeAlignment(target));
    kernels.erase();
  }
  schema::FinishLibraryBuffer(
      builder, schema::CreateLibraryDirect(
                   builder, runtime::cpu::kKernelAbiVersion, &images));

  auto ops = OpBuilder::atBlockBegin(module.getBody());
  program::DelegateOp::create(
      ops, module.getLoc(), kBackendName, kBackendName,
      ArrayRef<uint8_t>(builder.GetBufferPointer(), builder.GetSize()))
      .setCodeAlignment(alignment);
  return success();
}

namespace {
struct LinkPass : impl::LinkPassBase<LinkPass> {
  void runOnOperation() override {
    if (!getOperation().lookupSymbol<ModuleOp>(kBackendName))
      return;
    auto targets = getTargets(getOperation());
    if (failed(targets) || failed(replaceByDelegate(getOperation(), *targets)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast::cpu
