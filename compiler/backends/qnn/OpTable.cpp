#include "compiler/backends/qnn/OpTable.h"

#include "dialects/graph/Constants.h"
#include "dialects/qnn/QnnOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::qnn {

static constexpr unsigned kReal = Float32 | kFixed, kNumber = kReal | Int32,
                          kAny = kNumber | Bool;

static constexpr int64_t kMaxRankOfIntegerTranspose = 4;

/// A test offers all of this to Qualcomm's compiler. The greatest ranks are in
/// the SoCs' profiles.
static constexpr OpRow kRows[] = {
    {Conv2dOp::getOperationName(), kReal, 4},
    {DepthWiseConv2dOp::getOperationName(), kReal, 4},
    {FullyConnectedOp::getOperationName(), kReal, 2},
    {MatMulOp::getOperationName(), kReal, 2},
    {PoolMax2dOp::getOperationName(), kReal, 4},
    {PoolAvg2dOp::getOperationName(), kReal, 4},
    {AddOp::getOperationName(), kNumber},
    {SubtractOp::getOperationName(), kNumber},
    {MultiplyOp::getOperationName(), kNumber},
    {DivideOp::getOperationName(), kNumber},
    {MaximumOp::getOperationName(), kNumber},
    {MinimumOp::getOperationName(), kNumber},
    {PowerOp::getOperationName(), kReal},
    {EqualOp::getOperationName(), kNumber},
    {LessOp::getOperationName(), kNumber},
    {LessEqualOp::getOperationName(), kNumber},
    {AndOp::getOperationName(), Bool},
    {OrOp::getOperationName(), Bool},
    {XorOp::getOperationName(), Bool},
    {SelectOp::getOperationName(), kNumber},
    {AbsOp::getOperationName(), kReal},
    {CeilOp::getOperationName(), kReal},
    {CosOp::getOperationName(), kReal},
    {ExpOp::getOperationName(), kReal},
    {FloorOp::getOperationName(), kReal},
    // At 16 bits it is accepted, and gives wrong values.
    {LogOp::getOperationName(), kReal & ~UFixed16},
    {RoundOp::getOperationName(), kReal},
    {SinOp::getOperationName(), kReal},
    {SquareRootOp::getOperationName(), kReal},
    {ReluMinMaxOp::getOperationName(), kReal},
    {SigmoidOp::getOperationName(), kReal},
    {TanhOp::getOperationName(), kReal},
    {GeluOp::getOperationName(), kReal},
    {HardSwishOp::getOperationName(), kReal},
    {NeuronOp::getOperationName(), kReal & ~SFixed8},
    {SoftmaxOp::getOperationName(), kReal, 1},
    {LayerNormOp::getOperationName(), kReal & ~SFixed8, 1},
    {RmsNormOp::getOperationName(), kReal & ~SFixed8, 1},
    {ReduceMeanOp::getOperationName(), kReal, 1},
    {ReduceSumOp::getOperationName(), kNumber, 1},
    {ReduceMaxOp::getOperationName(), kNumber, 1},
    {ReduceMinOp::getOperationName(), kNumber, 1},
    {ArgmaxOp::getOperationName(), kReal, 1},
    {ArgminOp::getOperationName(), kReal, 1},
    {TopKOp::getOperationName(), Float32, 1},
    {ReshapeOp::getOperationName(), kAny},
    {TransposeOp::getOperationName(), kAny, 1},
    {ConcatOp::getOperationName(), kAny, 1},
    {StridedSliceOp::getOperationName(), kAny, 1},
    {PadOp::getOperationName(), kReal, 1},
    {TileOp::getOperationName(), kAny, 1},
    {GatherOp::getOperationName(), kAny, 1},
    {GatherElementsOp::getOperationName(), kNumber & ~SFixed8, 1},
    {QuantizeOp::getOperationName(), kReal | SFixed16},
    {ConvertOp::getOperationName(), kFixed | SFixed16},
    {DequantizeOp::getOperationName(), kReal},
    {CastOp::getOperationName(), Float32 | Int32 | Bool | Int64 | UInt8},
};

ArrayRef<OpRow> getRows() { return kRows; }

int64_t OpRow::getMaxRank(const Fleet &fleet, unsigned kind) const {
  int64_t limit = fleet.getMaxRank(getType());
  if (getType().ends_with("2d"))
    return std::min(limit, minRank);
  return kind == Int32 && name == TransposeOp::getOperationName()
             ? std::min(limit, kMaxRankOfIntegerTranspose)
             : limit;
}

unsigned getKind(Type elementType) {
  if (isNarrowFixedPoint(elementType)) {
    graph::Encoding encoding = graph::Encoding::get(elementType);
    if (graph::getElementBytes(elementType) == 1)
      return encoding.lowest == 0 ? UFixed8 : SFixed8;
    if (encoding.lowest == 0)
      return UFixed16;
    return encoding.isSymmetric() ? SFixed16 : 0;
  }
  return elementType.isF32()                 ? Float32
         : elementType.isSignlessInteger(32) ? Int32
         : elementType.isSignlessInteger(64) ? Int64
         : elementType.isUnsignedInteger(8)  ? UInt8
         : elementType.isInteger(1)          ? Bool
                                             : 0;
}

bool isFullyConnected(graph::MatMulOp op) {
  return llvm::all_of(op->getOperands().drop_front(), graph::getConstantAttr) &&
         ShapedType::getNumElements(
             graph::getShape(op.getRhs()).drop_back(2)) == 1;
}

bool sharesEncoding(Operation *op) {
  auto reduce = dyn_cast<graph::ReduceOp>(op);
  return op->hasTrait<graph::KeepsEncoding>() ||
         isa<graph::ConcatOp, graph::GatherElementsOp, graph::PadOp>(op) ||
         (reduce && reduce.getKind() != graph::Combiner::Add);
}

template <typename Op>
static constexpr StringRef kName = Op::getOperationName();

static StringRef getName(graph::MathFunction function) {
  using graph::MathFunction;
  switch (function) {
  case MathFunction::Abs:
    return kName<AbsOp>;
  case MathFunction::Ceil:
    return kName<CeilOp>;
  case MathFunction::Cos:
    return kName<CosOp>;
  case MathFunction::Exp:
    return kName<ExpOp>;
  case MathFunction::Floor:
    return kName<FloorOp>;
  case MathFunction::Log:
    return kName<LogOp>;
  case MathFunction::Round:
    return kName<RoundOp>;
  case MathFunction::Sin:
    return kName<SinOp>;
  case MathFunction::Sqrt:
    return kName<SquareRootOp>;
  case MathFunction::Tanh:
    return kName<TanhOp>;
  default:
    return {};
  }
}

/// `names` follow the cases of the op's enum, and may end before those do.
template <typename Op>
static StringRef getVariant(Op op, ArrayRef<StringRef> names) {
  auto index = static_cast<size_t>(op.getKind());
  return index < names.size() ? names[index] : "";
}

template <typename From, typename To>
static constexpr std::pair<StringRef, StringRef> kPair = {kName<From>,
                                                          kName<To>};

static constexpr std::pair<StringRef, StringRef> kCounterparts[] = {
    kPair<graph::AddOp, AddOp>,
    kPair<graph::AvgPoolOp, PoolAvg2dOp>,
    kPair<graph::BroadcastOp, TileOp>,
    kPair<graph::CastOp, CastOp>,
    kPair<graph::ClampOp, ReluMinMaxOp>,
    kPair<graph::ConcatOp, ConcatOp>,
    kPair<graph::DequantizeOp, DequantizeOp>,
    kPair<graph::DivOp, DivideOp>,
    kPair<graph::GatherElementsOp, GatherElementsOp>,
    kPair<graph::GatherOp, GatherOp>,
    kPair<graph::GeluOp, GeluOp>,
    kPair<graph::GeluTanhOp, GeluOp>,
    kPair<graph::HardSigmoidOp, NeuronOp>,
    kPair<graph::HardSwishOp, HardSwishOp>,
    kPair<graph::LayerNormOp, LayerNormOp>,
    kPair<graph::MaxOp, MaximumOp>,
    kPair<graph::MaxPoolOp, PoolMax2dOp>,
    kPair<graph::MinOp, MinimumOp>,
    kPair<graph::MulOp, MultiplyOp>,
    kPair<graph::PadOp, PadOp>,
    kPair<graph::PowOp, PowerOp>,
    kPair<graph::ReduceMeanOp, ReduceMeanOp>,
    kPair<graph::ReshapeOp, ReshapeOp>,
    kPair<graph::RmsNormOp, RmsNormOp>,
    kPair<graph::SelectOp, SelectOp>,
    kPair<graph::SigmoidOp, SigmoidOp>,
    kPair<graph::SliceOp, StridedSliceOp>,
    kPair<graph::SoftmaxOp, SoftmaxOp>,
    kPair<graph::SqrtOp, SquareRootOp>,
    kPair<graph::SubOp, SubtractOp>,
    kPair<graph::TanhOp, TanhOp>,
    kPair<graph::TransposeOp, TransposeOp>,
};

static StringRef getName(Operation *op) {
  for (auto [from, to] : kCounterparts)
    if (from == op->getName().getStringRef())
      return to;
  return TypeSwitch<Operation *, StringRef>(op)
      .Case([](graph::ConvOp conv) {
        int64_t groups = conv.getGroups();
        return groups > 1 && groups == graph::getShape(conv.getInput()).back()
                   ? kName<DepthWiseConv2dOp>
                   : kName<Conv2dOp>;
      })
      .Case([](graph::MatMulOp product) {
        return isFullyConnected(product) ? kName<FullyConnectedOp>
                                         : kName<MatMulOp>;
      })
      .Case([](graph::QuantizeOp rounding) {
        return graph::isQuantized(rounding.getInput()) ? kName<ConvertOp>
                                                       : kName<QuantizeOp>;
      })
      .Case([](graph::TopKOp top) {
        if (top.getK() != 1)
          return kName<TopKOp>;
        return top.getLargest() ? kName<ArgmaxOp> : kName<ArgminOp>;
      })
      .Case([](graph::MathOp math) { return getName(math.getKind()); })
      .Case([](graph::CompareOp compare) {
        return getVariant(compare,
                          {kName<EqualOp>, kName<LessOp>, kName<LessEqualOp>});
      })
      .Case([](graph::BitwiseOp logic) {
        return getVariant(logic, {kName<AndOp>, kName<OrOp>, kName<XorOp>});
      })
      .Case([](graph::ReduceOp reduce) {
        return getVariant(reduce, {kName<ReduceSumOp>, "", kName<ReduceMaxOp>,
                                   kName<ReduceMinOp>});
      })
      .Default(StringRef());
}

const OpRow *findRow(Operation *op) {
  StringRef name = getName(op);
  const OpRow *row = llvm::find_if(
      kRows, [&](const OpRow &each) { return each.name == name; });
  return row == std::end(kRows) ? nullptr : row;
}

} // namespace mlir::precast::qnn
