#include "compiler/backends/cpu/kernels/Epilogue.h"

#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Narrowing.h"
#include "compiler/backends/cpu/kernels/ShortFloats.h"
#include "compiler/backends/cpu/kernels/Support.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "runtime/kernels/Arithmetic.h"
#include "runtime/kernels/Elements.h"
#include "llvm/ADT/TypeSwitch.h"

// Each formula here follows runtime/kernels/Arithmetic.h, in the same order of
// operations, so that quantized results have the same bits.

namespace mlir::precast::cpu {

using namespace graph;
namespace kernels = ::precast::kernels;

static Floats emitComparison(Comparison kind, Floats lhs, Floats rhs) {
  using arith::CmpFPredicate;
  CmpFPredicate predicate = kind == Comparison::Equal  ? CmpFPredicate::OEQ
                            : kind == Comparison::Less ? CmpFPredicate::OLT
                                                       : CmpFPredicate::OLE;
  return toTruth(
      arith::CmpFOp::create(lhs.getBuilder(), predicate, lhs.get(), rhs.get()),
      lhs);
}

static Floats emitLogic(BitOperation kind, Floats lhs, Floats rhs) {
  if (kind == BitOperation::And)
    return lhs * rhs;
  return kind == BitOperation::Or ? toTruth(lhs + rhs > 0.0f, lhs)
                                  : (lhs - rhs).apply<math::AbsFOp>();
}

static Floats emitMath(MathFunction kind, Floats x) {
  if (kind == MathFunction::Exp)
    return emitExponential(x);
  if (kind == MathFunction::Abs)
    return x.apply<math::AbsFOp>();
  Floats nearest = x.roundAny();
  if (kind == MathFunction::Floor)
    return nearest.unless(nearest > x, nearest - 1.0f);
  if (kind == MathFunction::Ceil)
    return nearest.unless(nearest < x, nearest + 1.0f)
        .apply<math::CopySignOp>(x);
  return nearest;
}

/// To f32, to bool, or from f32 to a type of at most 16 bits.
static Floats emitCast(Floats x, Type type, KernelBuilder &kernel) {
  if (type.isF32())
    return x;
  if (isShortFloat(type))
    return widenShort(kernel, narrowToShort(kernel, x, type), type);
  if (type.isInteger(1))
    return Floats::splat(1, x.getWidth(), kernel) -
           emitComparison(Comparison::Equal, x,
                          Floats::splat(0, x.getWidth(), kernel));
  auto [lowest, highest] = kernels::getStoredRange(*getRuntimeType(type));
  return kernel.toFloats(
      x.unless(x.isNaN(), 0.0f).saturate(lowest, highest).toIntegers());
}

/// A last bit could change an integer or a choice that is made of it.
static Bits chooseBits(FusionOp fusion) {
  auto isDiscrete = [](Operation *op) {
    return isa<MathOp>(op) || (op->hasTrait<Pointwise>() &&
                               !getElementType(op->getResult(0)).isF32());
  };
  return llvm::any_of(llvm::make_pointer_range(*fusion.getBody()),
                      isDiscrete) ||
                 llvm::any_of(fusion->getUsers(), isDiscrete)
             ? Bits::Portable
             : Bits::Any;
}

Epilogue::Epilogue(KernelBuilder &kernel, FusionOp fusion, size_t columnAxes)
    : kernel(kernel), fusion(fusion), shape(getExtents(fusion.getResult(0))),
      columnAxes(columnAxes), bits(chooseBits(fusion)) {}

int64_t Epilogue::countRowsAtOnce(int64_t width) const {
  constexpr int64_t kVectorsAtOnce = 4;
  int64_t lanes = kernel.getTarget().getLanes();
  if (lanes == 1 || width % lanes != 0)
    return 1;
  return std::max<int64_t>(kVectorsAtOnce * lanes / width, 1);
}

void Epilogue::moveTo(ArrayRef<Index> rows, const Index &column,
                      int64_t width) {
  this->rows.assign(rows);
  this->column = column;
  this->width = width;
}

void Epilogue::emit(const Index &row, const Index &column, int64_t width) {
  moveTo(row, column, width);
  emitOps();
}

void Epilogue::emit(Floats anchor, ArrayRef<Index> rows, const Index &column) {
  moveTo(rows, column, anchor.getWidth());
  Value result = getAnchor(fusion)->getResult(0);
  known.try_emplace(result, isQuantized(result) ? requantize(anchor, result)
                                                : Lanes{anchor});
  emitOps();
}

void Epilogue::emitSums(Value sums, ArrayRef<Index> rows, const Index &column) {
  // The only op that can be fused after them is a cast.
  if (getAnchor(fusion)->getNextNode() != fusion.getBody()->getTerminator())
    return emit(kernel.toFloats(sums), rows, column);
  moveTo(rows, column, cast<VectorType>(sums.getType()).getNumElements());
  store(sums);
}

void Epilogue::emitOps() {
  for (Operation &op : fusion.getBody()->without_terminator())
    if (op.hasTrait<Pointwise>() && !isPrologue(&op))
      known.try_emplace(op.getResult(0), emitOp(&op));
  Value result = fusion.getBody()->getTerminator()->getOperand(0);
  store(diversion.buffer ? getCentered(result).get() : toStored(result));
  known.clear();
}

Floats Epilogue::loadOperand(Value tensor, const Index &row) {
  int64_t columns = width / rows.size();
  Extents own = getExtents(tensor);
  size_t rowAxes = shape.size() - columnAxes;
  Index stride = own.drop_front(rowAxes).getProduct();
  bool isSplat = stride.is(1);

  // Walk outwards over runs of axes that are all whole or all broadcast.
  Index offset = isSplat ? 0 : column;
  Index rowsInside = 1;
  for (size_t axis = rowAxes; axis > 0;) {
    bool isWhole = own[axis - 1] == shape[axis - 1];
    Index run = 1;
    for (; axis > 0 && (own[axis - 1] == shape[axis - 1]) == isWhole; --axis)
      run = run * shape[axis - 1];
    if (isWhole) {
      Index position = row / rowsInside;
      offset = offset + (axis == 0 ? position : position % run) * stride;
      stride = stride * run;
    }
    rowsInside = rowsInside * run;
  }

  if (!isSplat)
    return loadCentered(kernel, tensor, offset, columns);
  return center(kernel, tensor,
                kernel.loadSplat(kernel.getInput(tensor), offset, columns));
}

Lanes Epilogue::getLanes(Value value) {
  auto found = known.find(value);
  if (found != known.end())
    return found->second;
  auto parts = llvm::map_to_vector(
      rows, [&](const Index &row) { return loadOperand(value, row).get(); });
  Lanes lanes = {{kernel.concatenate(parts), kernel}};
  known.try_emplace(value, lanes);
  return lanes;
}

Floats Epilogue::getCentered(Value value) {
  Lanes lanes = getLanes(value);
  return lanes.needsRounding ? lanes.values.round() : lanes.values;
}

Floats Epilogue::getScale(Value value) {
  return kernel.getParameter(value, "scale", Encoding::get(value).getScale(),
                             width);
}

Floats Epilogue::getReal(Value value) {
  Floats centered = getCentered(value);
  return isQuantized(value) ? centered * getScale(value) : centered;
}

Floats Epilogue::getRescaled(Operation *op, unsigned operand) {
  Floats centered = getCentered(op->getOperand(operand));
  return centered * getRescale(kernel, op, operand, width);
}

Lanes Epilogue::requantize(Floats values, Value result) {
  Encoding encoding = Encoding::get(result);
  auto getLimit = [&](StringRef role, int64_t stored) {
    return kernel.getParameter(result, role, stored - encoding.getZeroPoint(),
                               values.getWidth());
  };
  Floats lowest = getLimit("lowest", encoding.lowest);
  Floats highest = getLimit("highest", encoding.highest);
  return {values.saturate(lowest, highest), /*needsRounding=*/true,
          values.unless(values > highest, highest)};
}

Lanes Epilogue::emitQuantizedClamp(ClampOp op) {
  // Rounding is monotonic, so it commutes with a clamp to whole bounds.
  Lanes input = op.getInput().getType() == op.getType()
                    ? getLanes(op.getInput())
                    : requantize(getRescaled(op, 0), op);
  Encoding encoding = Encoding::get(op.getResult());
  auto getBound = [&](StringRef role, const APFloat &real) {
    int32_t stored = encoding.quantize(real.convertToFloat());
    return kernel.getParameter(op, role, stored - encoding.getZeroPoint(),
                               width);
  };
  Floats low = getBound("min", op.getMin());
  return {input.values.clamp(low, getBound("max", op.getMax())),
          input.needsRounding};
}

Floats Epilogue::emitRealOp(Operation *op) {
  Floats x = getReal(op->getOperand(0));
  auto y = [&] { return getReal(op->getOperand(1)); };
  auto hardSigmoid = [&](float alpha, float beta) {
    return (x * alpha + beta).clamp(0.0f, 1.0f);
  };
  return TypeSwitch<Operation *, Floats>(op)
      .Case([&](AddOp) { return x + y(); })
      .Case([&](SubOp) { return x - y(); })
      .Case([&](MulOp) { return x * y(); })
      .Case([&](DivOp) { return x / y(); })
      .Case([&](MaxOp) { return x.apply<arith::MaximumFOp>(y()); })
      .Case([&](MinOp) { return x.apply<arith::MinimumFOp>(y()); })
      .Case([&](ClampOp clamp) {
        return x.clamp(clamp.getMin().convertToFloat(),
                       clamp.getMax().convertToFloat());
      })
      .Case([&](HardSigmoidOp hard) {
        return hardSigmoid(hard.getAlpha().convertToFloat(),
                           hard.getBeta().convertToFloat());
      })
      .Case([&](HardSwishOp) { return x * hardSigmoid(1.0f / 6.0f, 0.5f); })
      .Case([&](SigmoidOp) { return emitSigmoid(x, bits); })
      .Case([&](SiluOp) { return x * emitSigmoid(x, bits); })
      .Case([&](GeluOp) { return emitGelu(x, bits); })
      .Case([&](GeluTanhOp) { return emitGeluByTanh(x, bits); })
      .Case([&](MathOp function) { return emitMath(function.getKind(), x); })
      .Case([&](CastOp cast) {
        return emitCast(x, cast.getType().getElementType(), kernel);
      })
      .Case([&](CompareOp compare) {
        return emitComparison(compare.getKind(), x, y());
      })
      .Case([&](BitwiseOp logic) { return emitLogic(logic.getKind(), x, y()); })
      .Case([&](SelectOp select) {
        Floats ifTrue = y();
        Floats ifFalse = getReal(select.getIfFalse());
        return ifTrue.where(x > 0.0f, ifFalse);
      })
      .Case([&](TanhOp) { return emitTanh(x); })
      .Case([&](SqrtOp) { return x.apply<math::SqrtOp>(); })
      .Case<QuantizeOp, DequantizeOp>([&](Operation *) { return x; })
      .DefaultUnreachable("whyNoKernel let through an unknown pointwise op");
}

Lanes Epilogue::emitOp(Operation *op) {
  Value result = op->getResult(0);
  if (!isQuantized(result))
    return {emitRealOp(op)};

  if (auto clamp = dyn_cast<ClampOp>(op))
    return emitQuantizedClamp(clamp);
  if (isa<QuantizeOp>(op) && isQuantized(op->getOperand(0)))
    return requantize(getRescaled(op, 0), result);
  if (isa<AddOp, SubOp>(op)) {
    Floats lhs = getRescaled(op, 0);
    Floats rhs = getRescaled(op, 1);
    return requantize(isa<AddOp>(op) ? lhs + rhs : lhs - rhs, result);
  }
  if (auto mul = dyn_cast<MulOp>(op)) {
    Floats lhs = getCentered(mul.getLhs());
    Floats product = lhs * getCentered(mul.getRhs());
    float rescale =
        kernels::getProductRescale(Encoding::get(mul.getLhs()).getScale(),
                                   Encoding::get(mul.getRhs()).getScale(),
                                   Encoding::get(result).getScale());
    return requantize(
        product * kernel.getParameter(result, "rescale", rescale, width),
        result);
  }
  Floats real = emitRealOp(op);
  if (Encoding::get(result).getScale() != 1)
    real = real / getScale(result);
  return requantize(real, result);
}

Value Epilogue::toStored(Value result) {
  Lanes lanes = getLanes(result);
  Type type = getElementType(result);
  if (type.isF32())
    return lanes.values.get();
  if (isShortFloat(type))
    return narrowToShort(kernel, lanes.values, type);
  bool needsNoFloor =
      lanes.capped && saturatesBelow(kernel.getTarget(), result, width);
  return roundToStored(kernel, needsNoFloor ? *lanes.capped : lanes.values,
                       result);
}

void Epilogue::store(Value stored) {
  int64_t columns = width / rows.size();
  for (auto [index, row] : llvm::enumerate(rows))
    kernel.store(kernel.slice(stored, index * columns, columns),
                 diversion.buffer ? diversion.buffer : kernel.getOutput(),
                 locate(row, column) + diversion.shift);
}

Index Epilogue::locate(const Index &row, const Index &column) const {
  return row * shape.take_back(columnAxes).getProduct() + column;
}

void Epilogue::prefetch(const Index &row, const Index &column) {
  if (diversion.buffer || getByteSize(getTensorType(fusion.getResult(0))) <=
                              kernel.getTarget().cacheBytes / 2)
    return;
  Index offset = locate(row, column);
  kernel.prefetch(kernel.getOutput(), offset);
  for (Operation &op : fusion.getBody()->without_terminator())
    for (Value operand : op.getOperands())
      if (op.hasTrait<Pointwise>() && getExtents(operand) == shape &&
          operand.getParentBlock() != fusion.getBody())
        kernel.prefetch(kernel.getInput(operand), offset);
}

} // namespace mlir::precast::cpu
