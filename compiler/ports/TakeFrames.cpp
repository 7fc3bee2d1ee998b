#include "compiler/ports/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Reports.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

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

static FailureOr<BlockArgument> findInput(func::FuncOp method, StringRef name,
                                          Location loc) {
  if (name.empty() && method.getNumArguments() == 1)
    return method.getArgument(0);
  std::string names;
  for (BlockArgument argument : method.getArguments())
    if (auto own = method.getArgAttrOfType<StringAttr>(
            argument.getArgNumber(), GraphDialect::kNameAttrName)) {
      if (own == name)
        return argument;
      names += " \"" + own.str() + '"';
    }
  return emitError(loc) << "--frame-input must be INPUT=FORMAT, with one of:"
                        << names;
}

/// Applies a list of numbers, if there are any, along the last axis.
template <typename Op>
static Value apply(graph::Builder &builder, Value pixels,
                   ArrayRef<float> numbers) {
  if (numbers.empty())
    return pixels;
  return builder.binary<Op>(pixels, builder.constant(numbers, numbers.size()));
}

static LogicalResult takeFrames(func::FuncOp method, StringRef request,
                                ArrayRef<float> mean, ArrayRef<float> scale) {
  Location loc = UnknownLoc::get(method.getContext());
  auto [name, formatName] = request.rsplit('=');
  if (!request.contains('='))
    std::swap(name, formatName);
  FailureOr<PixelFormat> format = findFormat(formatName, loc);
  if (failed(format))
    return failure();
  FailureOr<BlockArgument> input = findInput(method, name, loc);
  if (failed(input))
    return failure();

  int64_t channels = format->channels;
  ArrayRef<int64_t> shape = getShape(*input);
  if (!getElementType(*input).isF32() || shape.size() != 4 ||
      (shape[1] != channels && shape[3] != channels))
    return emitError(loc) << format->name
                          << " frames need a float32 input of rank "
                          << "4 with " << channels << " channel(s), found "
                          << input->getType();
  for (ArrayRef<float> list : {mean, scale})
    if ((list.size() > 1 && int64_t(list.size()) != channels) ||
        !llvm::all_of(list, [](float each) { return std::isfinite(each); }))
      return emitError(loc) << "expected 1 or " << channels
                            << " finite numbers as a frame's mean or scale";
  bool isChannelsFirst = shape[1] == channels;
  ArrayRef<int64_t> image = shape.slice(isChannelsFirst ? 2 : 1, 2);

  auto ops = OpBuilder::atBlockBegin(&method.front());
  auto own = method.getArgAttrOfType<StringAttr>(input->getArgNumber(),
                                                 GraphDialect::kNameAttrName);
  graph::Builder builder(ops, own ? NameLoc::get(own) : input->getLoc());
  auto uses = llvm::to_vector(llvm::make_pointer_range(input->getUses()));
  // Quantized with a scale of 1, since an NPU takes no plain integers.
  input->setType(RankedTensorType::get(
      {shape[0], image[0], image[1], format->bytes},
      Encoding{{1}, {0}}.toType(ops.getIntegerType(8, false))));
  Value pixels =
      builder.slice(*input, {0, 0, 0, format->isReversed ? channels - 1 : 0},
                    {1, 1, 1, format->isReversed ? -1 : 1},
                    {shape[0], image[0], image[1], channels});
  pixels = builder.convert<DequantizeOp>(pixels, ops.getF32Type());
  pixels = apply<MulOp>(builder, apply<SubOp>(builder, pixels, mean), scale);
  if (isChannelsFirst)
    pixels = builder.toChannelsFirst(pixels);
  for (OpOperand *use : uses)
    use->set(pixels);
  method.setArgAttr(input->getArgNumber(), kPixelFormatAttrName,
                    ops.getStringAttr(format->name));
  method.setType(ops.getFunctionType(method.front().getArgumentTypes(),
                                     method.getResultTypes()));
  return success();
}

namespace {
struct TakeFramesPass : impl::TakeFramesPassBase<TakeFramesPass> {
  using TakeFramesPassBase::TakeFramesPassBase;

  void runOnOperation() override {
    for (auto method : getOperation().getOps<func::FuncOp>())
      if (failed(takeFrames(method, input, mean, scale)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
