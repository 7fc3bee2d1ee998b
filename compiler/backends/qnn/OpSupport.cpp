#include "compiler/backends/qnn/OpSupport.h"

#include "compiler/backends/qnn/Faults.h"
#include "dialects/graph/Constants.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast::qnn {

/// For weights, a matmul's second operand, and a norm's scale.
static Objection checkSecondOperand(Value input, Value weights,
                                    const Soc &soc) {
  if (graph::isQuantized(weights) != graph::isQuantized(input))
    return "one operand is quantized, and the other is not";
  Type element = graph::getElementType(weights);
  if (graph::getElementBytes(element) != 2)
    return std::nullopt;
  if (!soc.has16BitWeights)
    return soc.describe() + " takes no 16-bit weights";
  graph::Encoding encoding = graph::Encoding::get(weights);
  if (encoding.lowest == 0 || !encoding.isSymmetric() ||
      getKind(graph::getElementType(input)) != UFixed16)
    return "16-bit weights must be signed, with zero point 0, and meet a "
           "16-bit input";
  return std::nullopt;
}

static Objection checkLinear(Operation *op, const Soc &soc) {
  Value input = op->getOperand(0), weights = op->getOperand(1);
  Value bias = op->getNumOperands() > 2 ? op->getOperand(2) : nullptr;
  if (auto conv = dyn_cast<graph::ConvOp>(op)) {
    if (!isPaddingNarrow(graph::Window::ofConv(conv)))
      return "its padding is as wide as its window";
    if (llvm::product_of(conv.getStrides()) != 1 &&
        llvm::product_of(conv.getDilations()) != 1)
      return "the NPU takes a stride or a dilation, but not both";
  }
  auto product = dyn_cast<graph::MatMulOp>(op);
  if (product && !isFullyConnected(product)) {
    if (bias)
      return "with a bias, it and the weights must be constants with no batch";
    if (graph::isQuantized(weights) &&
        !isNarrowFixedPoint(graph::getElementType(weights)))
      return "a stack of matrices needs 8 or 16 bits, and one encoding";
  } else if (!llvm::all_of(op->getOperands().drop_front(),
                           graph::getConstantAttr)) {
    return "the weights and the bias must be constants";
  }
  if (!graph::isQuantized(weights) && !graph::getElementType(weights).isF32())
    return "its weights are 16-bit floats, and the qnn delegate takes float32";
  if (Objection objection = checkSecondOperand(input, weights, soc))
    return objection;
  return checkWeightEncodings(input, weights, bias,
                              graph::getTensorType(weights).getRank() - 1);
}

static Objection checkNorm(Operation *op, const Soc &soc) {
  if (!llvm::all_of(op->getOperands().drop_front(), graph::getConstantAttr))
    return "the scale and the bias must be constants";
  Value input = op->getOperand(0), scale = op->getOperand(1);
  if (op->getNumOperands() > 2 && isa<graph::RmsNormOp>(op))
    return "it has a bias";
  if (!graph::isQuantized(input))
    return checkSecondOperand(input, scale, soc);
  Type element = graph::getElementType(scale);
  if ((getKind(element) & (UFixed8 | SFixed16)) == 0)
    return "the scale must be unsigned 8-bit, or signed 16-bit";
  if (op->getNumOperands() > 2) {
    Value bias = op->getOperand(2);
    if (!isa<quant::UniformQuantizedType>(graph::getElementType(bias)) ||
        graph::getElementBytes(graph::getElementType(bias)) != 4)
      return "the bias must be 32-bit fixed-point, with one encoding";
  }
  return checkSecondOperand(input, scale, soc);
}

template <typename Op>
static Objection checkPool(Op op) {
  auto window = graph::Window::ofPool(op);
  if (llvm::any_of(window.dilations, [](int64_t each) { return each != 1; }))
    return "the NPU's pools have no dilation";
  if (window.ceilMode)
    return "QNN's rounding up is not ONNX's; pad explicitly instead of using "
           "ceil_mode";
  if (!isPaddingNarrow(window))
    return "its padding is as wide as its window";
  if constexpr (std::is_same_v<Op, graph::AvgPoolOp>)
    if (!averagesSoundly(op))
      return "the NPU averages rightly only with no padding";
  return std::nullopt;
}

static Objection checkLastAxis(Operation *op, int64_t axis) {
  int64_t last = graph::getTensorType(op->getOperand(0)).getRank() - 1;
  if (axis != last)
    return llvm::formatv(
        "the NPU takes only the last axis, {0}, found axis {1}", last, axis);
  return std::nullopt;
}

static Objection unless(bool holds, StringRef objection) {
  return holds ? std::nullopt : Objection(objection);
}

static Objection checkParameters(Operation *op, const Soc &soc) {
  return TypeSwitch<Operation *, Objection>(op)
      .Case<graph::ConvOp, graph::MatMulOp>(
          [&](auto) { return checkLinear(op, soc); })
      .Case<graph::LayerNormOp, graph::RmsNormOp>(
          [&](auto) { return checkNorm(op, soc); })
      .Case<graph::AvgPoolOp, graph::MaxPoolOp>(
          [](auto pool) { return checkPool(pool); })
      .Case([&](graph::SoftmaxOp softmax) {
        return checkLastAxis(op, softmax.getAxis());
      })
      .Case([&](graph::TopKOp top) {
        return top.getK() == 1 ? std::nullopt
                               : checkLastAxis(op, top.getAxis());
      })
      .Case<graph::GatherElementsOp, graph::GatherOp>([](auto gather) {
        Value indices = gather.getIndices();
        return unless(getKind(graph::getElementType(indices)) == Int32 &&
                          !getShape(indices).empty(),
                      "the indices must be int32, and have an axis");
      })
      .Case([](graph::ClampOp clamp) {
        return unless(clamp.getMin() <= clamp.getMax(),
                      "the lower bound is above the upper one");
      })
      .Case([](graph::PadOp pad) {
        return unless(padsSoundly(pad),
                      "the NPU cannot pad the end of the last axis alone");
      })
      .Case([](graph::CompareOp compare) {
        return unless(comparesSoundly(compare),
                      "the NPU cannot tell NaN or infinity");
      })
      .Case([](graph::CastOp cast) {
        return unless(isSoundCast(graph::getElementType(cast.getInput()),
                                  graph::getElementType(cast)),
                      "the NPU has no such cast");
      })
      .Case([](graph::SliceOp slice) {
        bool isInteger = getKind(graph::getElementType(slice)) == Int32;
        return unless(
            llvm::none_of(slice.getSteps(),
                          [&](int64_t step) {
                            return step == 0 || (isInteger && step > 1);
                          }),
            "the NPU takes no step of 0, and skips no integers forwards");
      })
      .Default(std::nullopt);
}

/// The tensors of `op` to which the kinds of its row apply.
static SmallVector<Value> getData(Operation *op) {
  SmallVector<Value> data(op->getOperands());
  if (isa<graph::ConvOp, graph::GatherElementsOp, graph::GatherOp,
          graph::LayerNormOp, graph::MatMulOp, graph::RmsNormOp>(op))
    data.truncate(1);
  else if (isa<graph::SelectOp>(op))
    data.erase(data.begin());
  if (!isa<graph::CompareOp, graph::TopKOp>(op))
    data.push_back(op->getResult(0));
  return data;
}

static std::string describe(Type element) {
  std::string name = getInfo(*graph::getRuntimeType(element)).name;
  if (!isa<quant::QuantizedType>(element))
    return name;
  return "quantized " + name +
         (graph::Encoding::get(element).axis >= 0
              ? " with a scale for each channel"
              : "");
}

static Objection checkTypes(Operation *op, const OpRow &row) {
  SmallVector<Value> data = getData(op);
  Type last = graph::getElementType(data.back());
  for (Value value : data) {
    Type element = graph::getElementType(value);
    if ((getKind(element) & row.kinds) == 0)
      return llvm::formatv("the NPU's {0} takes no {1}", row.getType(),
                           describe(element));
    // In `graph`, moving values may drop or replace their encoding.
    if (sharesEncoding(op) && !isSameEncoding(element, last))
      return "the inputs and the result must share an encoding";
    if (!isa<graph::CastOp, graph::DequantizeOp, graph::QuantizeOp>(op) &&
        getKind(element) != getKind(last))
      return llvm::formatv("it mixes {0} with {1}", describe(element),
                           describe(last));
  }
  return checkFixedEncoding(row.name, op->getResult(0));
}

static Objection checkShapes(Operation *op, const OpRow &row, int64_t maxRank) {
  for (Value value : {op->getOperand(0), Value(op->getResult(0))}) {
    int64_t rank = graph::getTensorType(value).getRank();
    if (rank < row.minRank || rank > maxRank)
      return llvm::formatv("QNN's {0} needs a rank of at {1} {2}, found {3}",
                           row.getType(), rank > maxRank ? "most" : "least",
                           rank > maxRank ? maxRank : row.minRank,
                           formatShape(getShape(value)));
  }
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (llvm::any_of(getShape(value), [](int64_t extent) {
          return extent < 1 || extent > kMaxExtent;
        }))
      return llvm::formatv("the NPU needs extents from 1 to {0}, found {1}",
                           kMaxExtent, formatShape(getShape(value)));
  return std::nullopt;
}

static Objection checkFloats(Operation *op, const Soc &soc) {
  if (soc.hasFloat16 || isa<graph::DequantizeOp, graph::QuantizeOp>(op) ||
      llvm::none_of(getData(op), [](Value value) {
        return graph::getElementType(value).isF32();
      }))
    return std::nullopt;
  return soc.describe() + " runs only quantized ops; see --quantize";
}

bool isRelabeling(Operation *op) {
  return isa<graph::CastOp>(op) && graph::isView(op) &&
         graph::isQuantized(op->getOperand(0)) !=
             graph::isQuantized(op->getResult(0));
}

/// Nothing but a cast gives or takes plain integers this narrow on the NPU.
static Objection checkRelabeling(Operation *op) {
  Value input = op->getOperand(0), result = op->getResult(0);
  bool adds = graph::isQuantized(result);
  return unless(
      isNarrowFixedPoint(graph::getElementType(adds ? result : input)) &&
          (adds ? !input.getDefiningOp<graph::CastOp>()
                : llvm::none_of(op->getUsers(), llvm::IsaPred<graph::CastOp>)),
      "the NPU takes plain integers for quantized ones only at its edges");
}

Objection checkSupport(Operation *op, const Fleet &fleet) {
  if (isRelabeling(op))
    return checkRelabeling(op);
  const OpRow *row = findRow(op);
  if (!row)
    return "the NPU has no such op";
  Objection objection = checkShapes(
      op, *row,
      row->getMaxRank(fleet,
                      getKind(graph::getElementType(op->getOperand(0)))));
  if (!objection)
    objection = checkTypes(op, *row);
  for (const Soc &soc : fleet.socs)
    for (auto check : {checkParameters, checkFloats})
      if (!objection)
        objection = check(op, soc);
  return objection;
}

} // namespace mlir::precast::qnn
