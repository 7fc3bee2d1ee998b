// What each op of the `graph` dialect is in ONNX.

#include "compiler/export/Operators.h"

#include "compiler/import/onnx/Types.h"
#include "dialects/graph/Expansion.h"
#include "dialects/graph/Methods.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast {

using namespace graph;
using Layout = OnnxGraph::Layout;
using Setting = OnnxGraph::Setting;

static Shape join(ArrayRef<int64_t> before, ArrayRef<int64_t> after) {
  return llvm::to_vector<4>(llvm::concat<const int64_t>(before, after));
}

/// Whether `op` only gives weights the rank of the matmuls that read them.
static bool onlyRaisesRank(Operation *op) {
  return isa_and_nonnull<ReshapeOp>(op) &&
         getShape(op->getOperand(0)) ==
             getShape(op->getResult(0)).take_back(2) &&
         getShape(op->getResult(0)).size() > 2 &&
         llvm::all_of(op->getUses(), [](OpOperand &use) {
           return isa<MatMulOp>(use.getOwner()) && use.getOperandNumber() == 1;
         });
}

namespace {
/// Writes one op. Each `write` gives the tensor of its result, or an empty name
/// if ONNX has no such op.
class OpWriter {
public:
  OpWriter(Operation *op, OnnxGraph &onnx)
      : op(op), onnx(onnx), layout(chooseLayout()) {}

  bool run() {
    StringRef result =
        TypeSwitch<Operation *, StringRef>(op)
            .Case<AttentionOp, AvgPoolOp, BitwiseOp, BroadcastOp, CastOp,
                  ClampOp, CompareOp, ConcatOp, ConvOp, CumSumOp, LayerNormOp,
                  MatMulOp, MathOp, MaxPoolOp, PadOp, ReduceMeanOp, ReduceOp,
                  ReshapeOp, RmsNormOp, ScatterElementsOp, SliceOp, TopKOp>(
                [&](auto each) { return write(each); })
            .Case([&](GatherOp each) {
              return node("Gather", {axis(each.getAxis())});
            })
            .Case([&](GatherElementsOp each) {
              return node("GatherElements", {axis(each.getAxis())});
            })
            .Case([&](SoftmaxOp each) {
              return node("Softmax", {axis(each.getAxis())});
            })
            .Case([&](HardSigmoidOp each) {
              return node("HardSigmoid", {{"alpha", each.getAlpha()},
                                          {"beta", each.getBeta()}});
            })
            .Case([&](GeluTanhOp) {
              return node("Gelu", {{"approximate", StringLiteral("tanh")}});
            })
            .Case([&](RemOp) { return node("Mod", {{"fmod", 1}}); })
            .Case([&](SelectOp) { return node("Where"); })
            .Case([&](SiluOp) { return with("Mul", node("Sigmoid")); })
            .Case<AddOp, DivOp, GeluOp, HardSwishOp, MaxOp, MinOp, MulOp, PowOp,
                  SigmoidOp, SqrtOp, SubOp, TanhOp>(
                [&](auto) { return named(op->getName().stripDialect()); })
            .Default(StringRef());
    if (!result.empty())
      onnx.define(op->getResult(0), result, layout);
    return !result.empty();
  }

private:
  /// That of the result, and by default of the operands.
  Layout chooseLayout() const {
    if (isa<AvgPoolOp, ConvOp, MaxPoolOp>(op))
      return Layout(getChannelsFirstOrder(getShape(op->getResult(0)).size()));
    if (op->hasTrait<Pointwise>() ||
        isa<ConcatOp, PadOp, ReduceMeanOp, ReduceOp>(op))
      for (Value operand : op->getOperands())
        if (!OnnxGraph::isStatic(operand))
          return onnx.getLayout(operand);
    return OnnxGraph::getPlainLayout(op->getResult(0));
  }

  StringRef get(Value operand) {
    return isIdentityPermutation(layout) ? onnx.get(operand)
                                         : onnx.get(operand, layout);
  }
  /// Over all the operands.
  StringRef node(StringRef type, ArrayRef<Setting> settings = {}) {
    return onnx.addNode(
        type,
        llvm::map_to_vector(op->getOperands(),
                            [&](Value operand) { return get(operand); }),
        settings);
  }
  /// For an op that ONNX calls the same, but in its own case.
  StringRef named(StringRef name) {
    return node(llvm::convertToCamelFromSnakeCase(name, true));
  }
  /// Over the first operand, and then `others`.
  StringRef with(StringRef type, ArrayRef<StringRef> others,
                 ArrayRef<Setting> settings = {}) {
    SmallVector<StringRef> inputs = {get(op->getOperand(0))};
    llvm::append_range(inputs, others);
    return onnx.addNode(type, inputs, settings);
  }
  StringRef scalar(const APFloat &value) {
    return onnx.addScalar(value.convertToFloat(),
                          getElementType(op->getResult(0)));
  }
  StringRef addBias(StringRef sums, Value bias) {
    return bias ? onnx.addNode("Add", {sums, get(bias)}) : sums;
  }
  int64_t locate(int64_t axis) const {
    return llvm::find(layout, axis) - layout.begin();
  }
  static Setting axis(int64_t axis) { return {"axis", axis}; }
  StringRef reduce(StringRef type, ArrayRef<int64_t> axes) {
    if (axes.empty())
      return node("Identity");
    return with(type, onnx.addInts(llvm::map_to_vector(
                          axes, [&](int64_t each) { return locate(each); })));
  }
  template <typename Op>
  static std::vector<Setting> getWindow(Op op, ArrayRef<int64_t> size) {
    return {{"kernel_shape", size},
            {"strides", op.getStrides()},
            {"dilations", op.getDilations()},
            {"pads", join(op.getPadsBefore(), op.getPadsAfter())}};
  }

  StringRef write(ConvOp conv) {
    // From [spatial..., inputs, outputs] to [outputs, inputs, spatial...].
    int64_t rank = layout.size();
    SmallVector<StringRef> weights = {
        onnx.get(conv.getFilter(), join({rank - 1, rank - 2},
                                        llvm::to_vector(llvm::seq(rank - 2))))};
    if (conv.getBias())
      weights.push_back(onnx.get(conv.getBias()));
    auto settings = getWindow(conv, getShape(conv.getFilter()).drop_back(2));
    settings.emplace_back("group", conv.getGroups());
    return with("Conv", weights, settings);
  }
  template <typename Op>
  std::vector<Setting> getPoolWindow(Op pool) {
    // Before opset 22, ONNX infers one window more than its ops compute.
    if (pool.getCeilMode())
      onnx.tryOpset(22);
    auto settings = getWindow(pool, pool.getSize());
    settings.emplace_back("ceil_mode", pool.getCeilMode());
    return settings;
  }
  StringRef write(MaxPoolOp pool) {
    return node("MaxPool", getPoolWindow(pool));
  }
  StringRef write(AvgPoolOp pool) {
    auto settings = getPoolWindow(pool);
    settings.emplace_back("count_include_pad", pool.getCountPads());
    return node("AveragePool", settings);
  }
  StringRef write(MatMulOp product) {
    if (layout.size() == 2 && product.getBias())
      return node("Gemm");
    // Other tools know weights by their being a matrix that is read directly.
    Value weights = product.getRhs();
    if (onlyRaisesRank(weights.getDefiningOp()))
      weights = weights.getDefiningOp()->getOperand(0);
    return addBias(with("MatMul", get(weights)), product.getBias());
  }
  StringRef write(AttentionOp attention) {
    Layout swapped = layout;
    std::swap(swapped.end()[-1], swapped.end()[-2]);
    StringRef scores = with("MatMul", onnx.get(attention.getKey(), swapped));
    scores = onnx.addNode("Mul", {scores, scalar(attention.getScale())});
    for (Value mask : attention.getMasks())
      scores = getElementType(mask).isF32()
                   ? onnx.addNode("Add", {scores, get(mask)})
                   : onnx.addNode("Where", {get(mask), scores,
                                            scalar(attention.getFill())});
    StringRef shares = onnx.addNode("Softmax", scores, {axis(-1)});
    if (attention.getZeroBlind())
      shares = onnx.addNode("Where", {onnx.addNode("IsNaN", shares),
                                      scalar(APFloat(0.0f)), shares});
    return onnx.addNode("MatMul", {shares, get(attention.getValue())});
  }
  StringRef write(LayerNormOp norm) {
    return node("LayerNormalization", {{"epsilon", norm.getEpsilon()}});
  }
  StringRef write(RmsNormOp norm) {
    if (!norm.getBias() && onnx.tryOpset(23))
      return node("RMSNormalization", {{"epsilon", norm.getEpsilon()}});
    StringRef mean = onnx.addNode(
        "ReduceMean", {with("Mul", get(norm.getInput())), onnx.addInts(-1)});
    mean = onnx.addNode("Add", {mean, scalar(norm.getEpsilon())});
    StringRef normal = with("Div", onnx.addNode("Sqrt", mean));
    return addBias(onnx.addNode("Mul", {normal, get(norm.getScale())}),
                   norm.getBias());
  }

  StringRef write(ClampOp clamp) {
    if (clamp.getMin().isZero() && clamp.getMax().isPosInfinity() &&
        getElementType(clamp).isF32())
      return node("Relu");
    return with("Clip", {scalar(clamp.getMin()), scalar(clamp.getMax())});
  }
  StringRef write(CastOp cast) {
    return node("Cast", {{"to", onnx::getDataType(getElementType(cast))}});
  }
  StringRef write(MathOp math) {
    if (math.getKind() == MathFunction::Expm1)
      return onnx.addNode("Sub", {node("Exp"), scalar(APFloat(1.0f))});
    if (math.getKind() == MathFunction::Log1p)
      return onnx.addNode("Log", with("Add", scalar(APFloat(1.0f))));
    return named(stringifyEnum(math.getKind()));
  }
  StringRef write(CompareOp compare) {
    return compare.getKind() == Comparison::LessEqual
               ? node("LessOrEqual")
               : named(stringifyEnum(compare.getKind()));
  }
  StringRef write(BitwiseOp bitwise) {
    if (bitwise.getKind() == BitOperation::ShiftLeft ||
        bitwise.getKind() == BitOperation::ShiftRight)
      return {};
    return named(((getElementType(bitwise).isInteger(1) ? "" : "bitwise_") +
                  stringifyEnum(bitwise.getKind()))
                     .str());
  }

  StringRef write(ReduceMeanOp mean) {
    return reduce("ReduceMean", mean.getAxes());
  }
  StringRef write(ReduceOp each) {
    static constexpr StringLiteral kTypes[] = {"ReduceSum", "ReduceProd",
                                               "ReduceMax", "ReduceMin"};
    auto kind = static_cast<size_t>(each.getKind());
    return kind < std::size(kTypes) ? reduce(kTypes[kind], each.getAxes()) : "";
  }
  StringRef write(CumSumOp sum) {
    return with("CumSum",
                onnx.addScalar(sum.getAxis(), sum.getAxisAttr().getType()));
  }
  StringRef write(TopKOp top) {
    if (top.getK() == 1)
      return node(top.getLargest() ? "ArgMax" : "ArgMin",
                  {axis(top.getAxis())});
    return onnx.addNode("TopK", {get(top.getInput()), onnx.addInts(top.getK())},
                        {axis(top.getAxis()), {"largest", top.getLargest()}},
                        /*outputCount=*/2);
  }

  StringRef write(ReshapeOp reshape) {
    return with("Reshape", onnx.addInts(getShape(reshape)),
                {{"allowzero", getElementCount(reshape) == 0}});
  }
  StringRef write(BroadcastOp broadcast) {
    return with("Tile", onnx.addInts(getMultiples(broadcast)));
  }
  StringRef write(ConcatOp concat) {
    return node("Concat", {axis(locate(concat.getAxis()))});
  }
  StringRef write(PadOp pad) {
    Shape pads = join(applyPermutation(pad.getBefore(), layout),
                      applyPermutation(pad.getAfter(), layout));
    return with("Pad", {onnx.addInts(pads), scalar(pad.getValue())});
  }
  StringRef write(SliceOp slice) {
    if (llvm::is_contained(slice.getSteps(), 0))
      return {};
    Shape ends;
    for (auto [start, step, extent] :
         llvm::zip(slice.getStarts(), slice.getSteps(), getShape(slice))) {
      // ONNX counts a negative end from the back.
      int64_t end = start + step * extent;
      ends.push_back(end < 0 ? INT64_MIN : end);
    }
    return with("Slice",
                {onnx.addInts(slice.getStarts()), onnx.addInts(ends),
                 onnx.addInts(layout), onnx.addInts(slice.getSteps())});
  }
  StringRef write(ScatterElementsOp scatter) {
    static constexpr StringLiteral kReductions[] = {"add", "mul", "max", "min",
                                                    "none"};
    return node(
        "ScatterElements",
        {axis(scatter.getAxis()),
         {"reduction", kReductions[static_cast<size_t>(scatter.getKind())]}});
  }

  Operation *op;
  OnnxGraph &onnx;
  Layout layout;
};
} // namespace

static LogicalResult addOp(Operation *op, OnnxGraph &onnx) {
  if (op->getNumRegions() > 0 || op->getNumResults() != 1)
    return emitError(op->getLoc()) << "branches and loops cannot be exported";
  Value result = op->getResult(0);
  if (OnnxGraph::isStatic(result) || onlyRaisesRank(op))
    return success();
  Value input = op->getOperand(0);
  if (hasQuantizedTypes(op))
    return onnx.addQuantized(op);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    onnx.defineAsView(result, input, transpose.getPermutation());
  else if (!OpWriter(op, onnx).run())
    return emitError(op->getLoc()) << "this " << op->getName().stripDialect()
                                   << " cannot be exported to ONNX";
  return success();
}

LogicalResult addMethod(func::FuncOp method, OnnxGraph &onnx) {
  SmallVector<std::string> outputs;
  for (unsigned index : llvm::seq(method.getNumResults()))
    onnx.reserve(outputs.emplace_back(getOutputName(method, index)));
  for (auto [index, input] : llvm::enumerate(method.getArguments()))
    onnx.addInput(input, getInputName(method, index));

  Block &body = method.front();
  for (Operation &op : body.without_terminator()) {
    onnx.begin(&op);
    if (failed(addOp(&op, onnx)))
      return failure();
  }
  onnx.begin(body.getTerminator());
  for (auto [value, name] :
       llvm::zip(body.getTerminator()->getOperands(), outputs))
    onnx.addOutput(value, name);
  return success();
}

} // namespace mlir::precast
