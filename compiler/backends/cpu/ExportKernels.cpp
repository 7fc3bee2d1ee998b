#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::precast::cpu {

#define GEN_PASS_DEF_EXPORTKERNELSPASS
#include "compiler/backends/cpu/Passes.h.inc"

/// After its buffers a kernel takes `begin`, `end` and `scratch`, and then any
/// scalars.
static constexpr unsigned kTrailingArguments = 3;

/// Wraps `body` in a runtime::cpu::KernelFunction, which takes over its name.
static void exportKernel(LLVM::LLVMFuncOp body) {
  OpBuilder builder(body);
  Location loc = body.getLoc();
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  Type i32 = builder.getI32Type();
  Type i64 = builder.getI64Type();

  auto entry = LLVM::LLVMFuncOp::create(
      builder, loc, body.getName(),
      LLVM::LLVMFunctionType::get(i32, {pointer, pointer, i64, i64, pointer}));
  for (StringRef name : {kItemsAttrName, kScratchAttrName})
    if (Attribute value = body->removeDiscardableAttr(name))
      entry->setDiscardableAttr(name, value);
  body.setName((body.getName() + ".body").str());
  body.setLinkage(LLVM::Linkage::Internal);
  body.setAlwaysInline(true);
  auto takeList = [&](StringRef name) {
    auto list = dyn_cast_if_present<DenseI32ArrayAttr>(
        body->removeDiscardableAttr(name));
    return list ? list.asArrayRef() : ArrayRef<int32_t>();
  };
  ArrayRef<int32_t> slots = takeList(kSlotsAttrName);
  ArrayRef<int32_t> shared = takeList(kSharedAttrName);
  ArrayRef<int32_t> scalars = takeList(kScalarSlotsAttrName);
  // Unasked, the planner never overlaps what is written with a live buffer.
  for (auto [index, type] : llvm::enumerate(body.getArgumentTypes()))
    if (type == pointer && !llvm::is_contained(shared, int32_t(index)))
      body.setArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName(),
                      builder.getUnitAttr());

  builder.setInsertionPointToStart(entry.addEntryBlock(builder));
  SmallVector<Value> arguments;
  for (int32_t index : llvm::seq(body.getNumArguments() - kTrailingArguments -
                                 scalars.size())) {
    Value slot = LLVM::GEPOp::create(
        builder, loc, pointer, pointer, entry.getArgument(0),
        ArrayRef<LLVM::GEPArg>{size_t(index) < slots.size() ? slots[index]
                                                            : index});
    arguments.push_back(LLVM::LoadOp::create(builder, loc, pointer, slot));
  }
  llvm::append_range(arguments,
                     entry.getArguments().take_back(kTrailingArguments));
  for (int32_t index : scalars) {
    Value slot =
        LLVM::GEPOp::create(builder, loc, pointer, i64, entry.getArgument(1),
                            ArrayRef<LLVM::GEPArg>{index});
    arguments.push_back(LLVM::LoadOp::create(builder, loc, i64, slot));
  }
  LLVM::CallOp::create(builder, loc, body, arguments);
  Value success = LLVM::ConstantOp::create(builder, loc, i32, 0);
  LLVM::ReturnOp::create(builder, loc, success);
}

namespace {
struct ExportKernelsPass : impl::ExportKernelsPassBase<ExportKernelsPass> {
  void runOnOperation() override {
    for (auto function :
         llvm::to_vector(getOperation().getOps<LLVM::LLVMFuncOp>()))
      if (function->hasAttr(kItemsAttrName))
        exportKernel(function);
  }
};
} // namespace

} // namespace mlir::precast::cpu
