#include "compiler/backends/qnn/OpSupport.h"

#include "dialects/graph/Constants.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast::qnn {

static bool hasConstantWeights(Operation *op) {
  return llvm::all_of(op->getOperands().drop_front(), graph::getConstantAttr);
}

bool isFullyConnected(graph::MatMulOp op) {
  return hasConstantWeights(op) &&
         ShapedType::getNumElements(getShape(op.getRhs()).drop_back(2)) == 1;
}

std::optional<RoundingMode> findRoundingMode(Operation *pool,
                                             const graph::Window &window) {
  for (RoundingMode rounding : {RoundingMode::Floor, RoundingMode::Ceil})
    if (getShape(pool->getResult(0)) ==
        ArrayRef(
            getPooledShape(window, getShape(pool->getOperand(0)), rounding)))
      return rounding;
  return std::nullopt;
}

static Objection checkWeights(Value input, Value weights, Value bias,
                              const Soc &soc) {
  if (graph::isPacked(graph::getElementType(weights)))
    return "the qnn delegate does not take 4-bit weights";
  if (graph::isQuantized(weights) && !graph::isQuantized(input))
    return "the weights are quantized, but the input is not";
  if (graph::getElementBytes(graph::getElementType(weights)) == 2) {
    if (!soc.has16BitWeights)
      return llvm::formatv("{0} (HTP {1}) takes no 16-bit weights", soc.name,
                           soc.architecture);
    graph::Encoding encoding = graph::Encoding::get(weights);
    if (encoding.lowest == 0 ||
        llvm::any_of(encoding.zeroPoints,
                     [](int32_t zero) { return zero != 0; }))
      return "16-bit weights must be signed, with zero point 0";
  }
  return checkWeightEncodings(input, weights, bias,
                              graph::getTensorType(weights).getRank() - 1);
}

static Objection checkConv(Operation *op, const Soc &soc) {
  auto conv = cast<graph::ConvOp>(op);
  if (!hasConstantWeights(op))
    return "the weights and the bias must be constants";
  return checkWeights(conv.getInput(), conv.getFilter(), conv.getBias(), soc);
}

static Objection checkMatMul(Operation *op, const Soc &soc) {
  auto matmul = cast<graph::MatMulOp>(op);
  if (matmul.getBias() && !isFullyConnected(matmul))
    return "with a bias, it and the weights must be constants with no batch";
  return checkWeights(matmul.getLhs(), matmul.getRhs(), matmul.getBias(), soc);
}

template <typename Op>
static Objection checkPool(Operation *op, const Soc &) {
  auto window = graph::Window::ofPool(cast<Op>(op));
  if (llvm::any_of(window.dilations, [](int64_t each) { return each != 1; }))
    return "the NPU's pools have no dilation";
  std::optional<RoundingMode> rounding = findRoundingMode(op, window);
  if (!rounding)
    return "QNN's rounding would add a window that starts in the padding; "
           "pad explicitly instead of using ceil_mode";
  // What the NPU then divides by is not known.
  if (auto average = dyn_cast<graph::AvgPoolOp>(op);
      average && average.getCountPads() && rounding == RoundingMode::Ceil)
    return "an average cannot both count padding and overhang it";
  return std::nullopt;
}

static Objection checkClamp(Operation *op, const Soc &) {
  auto clamp = cast<graph::ClampOp>(op);
  if (clamp.getMin() > clamp.getMax())
    return "the lower bound is above the upper one";
  return std::nullopt;
}

static Objection checkSoftmax(Operation *op, const Soc &) {
  auto softmax = cast<graph::SoftmaxOp>(op);
  size_t last = softmax.getType().getRank() - 1;
  if (softmax.getAxis() != last)
    return llvm::formatv(
        "the NPU takes only the last axis, {0}, found axis {1}", last,
        softmax.getAxis());
  return std::nullopt;
}

/// In `graph`, moving values may drop or replace their encoding.
static Objection checkMovement(Operation *op, const Soc &) {
  for (Value input : op->getOperands())
    if (!isSameEncoding(graph::getElementType(input),
                        graph::getElementType(op->getResult(0))))
      return "the inputs and the result must share an encoding";
  return std::nullopt;
}

namespace {
struct SupportedOp {
  StringRef graphName;
  /// The op that it becomes, or the most general of several.
  StringRef qnnName;
  /// These bound every operand but weights, and the result.
  int64_t minRank;
  int64_t maxRank;
  Objection (*check)(Operation *, const Soc &);
};
} // namespace

static constexpr int64_t kMaxRank = 5;

template <typename From, typename To>
static constexpr SupportedOp row(int64_t minRank = 0,
                                 int64_t maxRank = kMaxRank,
                                 decltype(SupportedOp::check) check = nullptr) {
  return {From::getOperationName(), To::getOperationName(), minRank, maxRank,
          check};
}

static constexpr SupportedOp kSupportedOps[] = {
    row<graph::ConvOp, Conv2dOp>(4, 4, checkConv),
    row<graph::MatMulOp, MatMulOp>(2, kMaxRank, checkMatMul),
    row<graph::MaxPoolOp, PoolMax2dOp>(4, 4, checkPool<graph::MaxPoolOp>),
    row<graph::AvgPoolOp, PoolAvg2dOp>(4, 4, checkPool<graph::AvgPoolOp>),
    row<graph::AddOp, AddOp>(),
    row<graph::SubOp, SubtractOp>(),
    row<graph::MulOp, MultiplyOp>(),
    row<graph::DivOp, DivideOp>(),
    row<graph::MaxOp, MaximumOp>(),
    row<graph::MinOp, MinimumOp>(),
    row<graph::SqrtOp, SquareRootOp>(),
    row<graph::ClampOp, ReluMinMaxOp>(0, kMaxRank, checkClamp),
    row<graph::SigmoidOp, SigmoidOp>(),
    row<graph::TanhOp, TanhOp>(),
    row<graph::HardSwishOp, HardSwishOp>(),
    row<graph::HardSigmoidOp, NeuronOp>(),
    row<graph::SoftmaxOp, SoftmaxOp>(1, kMaxRank, checkSoftmax),
    row<graph::ReduceMeanOp, ReduceMeanOp>(1),
    row<graph::ReshapeOp, ReshapeOp>(0, kMaxRank, checkMovement),
    row<graph::TransposeOp, TransposeOp>(1, kMaxRank, checkMovement),
    row<graph::ConcatOp, ConcatOp>(1, kMaxRank, checkMovement),
    row<graph::SliceOp, StridedSliceOp>(1, kMaxRank, checkMovement),
    row<graph::PadOp, PadOp>(1, kMaxRank, checkMovement),
    row<graph::QuantizeOp, QuantizeOp>(),
    row<graph::DequantizeOp, DequantizeOp>(),
};

static const SupportedOp *findSupportedOp(Operation *op) {
  for (const SupportedOp &supported : kSupportedOps)
    if (supported.graphName == op->getName().getStringRef())
      return &supported;
  return nullptr;
}

static Objection checkActivation(Value value, const SupportedOp &supported) {
  RankedTensorType type = graph::getTensorType(value);
  if (!isActivationElement(type.getElementType()))
    return llvm::formatv(
        "the NPU takes float32, or 8 or 16 bits with one "
        "encoding, found {0}{1}",
        graph::isQuantized(value) ? "another encoding of " : "",
        getInfo(*graph::getRuntimeType(type.getElementType())).name);
  int64_t limit =
      std::clamp(type.getRank(), supported.minRank, supported.maxRank);
  if (type.getRank() != limit)
    return llvm::formatv("QNN's {0} needs a rank of at {1} {2}, found {3}",
                         supported.qnnName.split('.').second,
                         type.getRank() > limit ? "most" : "least", limit,
                         formatShape(type.getShape()));
  return std::nullopt;
}

Objection checkSupport(Operation *op, const Soc &soc) {
  const SupportedOp *supported = findSupportedOp(op);
  if (!supported)
    return "the qnn delegate does not have this op";

  Value result = op->getResult(0);
  SmallVector<Value> activations(op->getOperands());
  if (isa<graph::ConvOp, graph::MatMulOp>(op))
    activations.truncate(1);
  activations.push_back(result);
  for (Value value : activations)
    if (Objection objection = checkActivation(value, *supported))
      return objection;
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (!isValidTensor(value.getType()))
      return llvm::formatv("the NPU needs extents from 1 to {0}, found {1}",
                           kMaxExtent, formatShape(getShape(value)));

  if (Objection objection =
          supported->check ? supported->check(op, soc) : std::nullopt)
    return objection;
  if (!soc.hasFloat16 && llvm::none_of(activations, graph::isQuantized))
    return llvm::formatv(
        "{0} (HTP {1}) runs only quantized ops; see --quantize", soc.name,
        soc.architecture);
  return checkFixedEncoding(supported->qnnName, result);
}

quant::UniformQuantizedType getFixedEncoding(Operation *op, unsigned bits) {
  const SupportedOp *supported = findSupportedOp(op);
  return supported
             ? getFixedEncoding(op->getContext(), supported->qnnName, bits)
             : nullptr;
}

} // namespace mlir::precast::qnn
