#include "compiler/ports/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Reports.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

#define GEN_PASS_DEF_TAKEFRAMESPASS
#include "compiler/ports/Passes.h.inc"

using namespace graph;

namespace {
struct PixelFormat {
  StringRef name;
  int64_t bytes;
  /// The model's channels are the first bytes, perhaps in reverse.
  int64_t channels;
  bool isReversed;
};
} // namespace

static FailureOr<PixelFormat> findFormat(StringRef name, Location loc) {
  const PixelFormat formats[] = {{"rgb", 3, 3, false},
                                 {"bgr", 3, 3, true},
                                 {"rgba", 4, 3, false},
                                 {"bgra", 4, 3, true},
                                 {"gray", 1, 1, false}};
  for (const PixelFormat &format : formats)
    if (format.name == name)
      return PixelFormat(format);
  return emitError(loc) << "there is no pixel format \"" << name
                        << "\"; there are: rgb, bgr, rgba, bgra, gray";
}

/// The inputs of that name in every method. No name stands for the only input
/// of any method that has one.
static FailureOr<SmallVector<BlockArgument>>
findInputs(ModuleOp module, StringRef name, Location loc) {
  SmallVector<BlockArgument> found;
  llvm::SetVector<StringAttr> names;
  for (auto method : module.getOps<func::FuncOp>()) {
    auto inputs =
        llvm::filter_to_vector(method.getArguments(), [&](BlockArgument each) {
          return !isStateArgument(method, each.getArgNumber());
        });
    for (BlockArgument input : inputs) {
      auto own = method.getArgAttrOfType<StringAttr>(
          input.getArgNumber(), GraphDialect::kNameAttrName);
      if (name.empty() ? inputs.size() == 1 : own && own == name)
        found.push_back(input);
      if (own)
        names.insert(own);
    }
  }
  if (!found.empty())
    return found;
  InFlightDiagnostic error =
      emitError(loc) << "--frame-input must be INPUT=FORMAT, with one of:";
  for (StringAttr own : names)
    error << " \"" << own.getValue() << '"';
  return error;
}

/// Applies a list of numbers, if there are any, along the last axis.
template <typename Op>
static Value apply(graph::Builder &builder, Value pixels,
                   ArrayRef<float> numbers) {
  if (numbers.empty())
    return pixels;
  return builder.binary<Op>(pixels, builder.constant(numbers, numbers.size()));
}

static LogicalResult takeFrames(BlockArgument input, const PixelFormat &format,
                                ArrayRef<float> mean, ArrayRef<float> scale) {
  auto method = cast<func::FuncOp>(input.getOwner()->getParentOp());
  Location loc = UnknownLoc::get(method.getContext());
  int64_t channels = format.channels;
  Extents shape = getExtents(input);
  if (!getElementType(input).isF32() || shape.size() != 4 ||
      (shape[1] != channels && shape[3] != channels))
    return emitError(loc) << format.name
                          << " frames need a float32 input of rank "
                          << "4 with " << channels << " channel(s), found "
                          << input.getType();
  for (ArrayRef<float> list : {mean, scale})
    if ((list.size() > 1 && int64_t(list.size()) != channels) ||
        !llvm::all_of(list, [](float each) { return std::isfinite(each); }))
      return emitError(loc) << "expected 1 or " << channels
                            << " finite numbers as a frame's mean or scale";
  bool isChannelsFirst = shape[1] == channels;
  Extents image = shape.slice(isChannelsFirst ? 2 : 1, 2);

  auto ops = OpBuilder::atBlockBegin(&method.front());
  auto own = method.getArgAttrOfType<StringAttr>(input.getArgNumber(),
                                                 GraphDialect::kNameAttrName);
  graph::Builder builder(ops, own ? NameLoc::get(own) : input.getLoc());
  auto uses = llvm::to_vector(llvm::make_pointer_range(input.getUses()));
  // Quantized with a scale of 1, since an NPU takes no plain integers.
  input.setType(
      getTensorType({shape[0], image[0], image[1], format.bytes},
                    Encoding{{1}, {0}}.toType(ops.getIntegerType(8, false))));
  Value pixels =
      builder.slice(input, {0, 0, 0, format.isReversed ? channels - 1 : 0},
                    {1, 1, 1, format.isReversed ? -1 : 1},
                    {shape[0], image[0], image[1], channels});
  pixels = builder.convert<DequantizeOp>(pixels, ops.getF32Type());
  pixels = apply<MulOp>(builder, apply<SubOp>(builder, pixels, mean), scale);
  if (isChannelsFirst)
    pixels = builder.toChannelsFirst(pixels);
  for (OpOperand *use : uses)
    use->set(pixels);
  method.setArgAttr(input.getArgNumber(), kPixelFormatAttrName,
                    ops.getStringAttr(format.name));
  method.setType(ops.getFunctionType(method.front().getArgumentTypes(),
                                     method.getResultTypes()));
  return success();
}

static LogicalResult takeFrames(ModuleOp module, StringRef request,
                                ArrayRef<float> mean, ArrayRef<float> scale) {
  Location loc = UnknownLoc::get(module.getContext());
  auto [name, formatName] = request.rsplit('=');
  if (!request.contains('='))
    std::swap(name, formatName);
  FailureOr<PixelFormat> format = findFormat(formatName, loc);
  if (failed(format))
    return failure();
  FailureOr<SmallVector<BlockArgument>> inputs = findInputs(module, name, loc);
  if (failed(inputs))
    return failure();
  for (BlockArgument input : *inputs)
    if (failed(takeFrames(input, *format, mean, scale)))
      return failure();
  return success();
}

namespace {
struct TakeFramesPass : impl::TakeFramesPassBase<TakeFramesPass> {
  using TakeFramesPassBase::TakeFramesPassBase;

  void runOnOperation() override {
    if (failed(takeFrames(getOperation(), input, mean, scale)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
