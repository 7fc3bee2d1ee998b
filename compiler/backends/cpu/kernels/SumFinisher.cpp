#include "compiler/backends/cpu/kernels/SumFinisher.h"

#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/SumBounds.h"
#include "runtime/kernels/Arithmetic.h"

namespace mlir::precast::cpu {

SumFinisher::SumFinisher(KernelBuilder &kernel, graph::FusionOp fusion)
    : kernel(kernel), epilogue(kernel, fusion),
      inPlace(!findReusableInputs(fusion).empty()) {
  Operation *op = getAnchor(fusion);
  if (op->getNumOperands() > 2 && !isa<graph::BlockMatMulOp>(op))
    bias = kernel.getInput(op->getOperand(2));
  Value result = op->getResult(0);
  keepsSums = graph::getElementType(result).isInteger(32);
  if (!graph::isQuantized(result))
    return;

  SumBounds bounds = SumBounds::get(op);
  sumsFitFloats =
      bounds.getProducts() + bounds.bias <= SumBounds::kMaxExactInF32;
  float inputScale = graph::Encoding::get(op->getOperand(0)).getScale();
  graph::Encoding weights = graph::Encoding::get(op->getOperand(1));
  float outputScale = graph::Encoding::get(result).getScale();
  int64_t channels = graph::getShape(result).back();
  auto factors = llvm::map_to_vector(llvm::seq(channels), [&](int64_t channel) {
    return ::precast::kernels::getProductRescale(
        inputScale, weights.getScale(channel), outputScale);
  });
  rescales =
      kernel.getInput(kernel.getGraphBuilder().constant(factors, channels));
}

void SumFinisher::addToBias(Value constant, Arithmetic arithmetic) {
  graph::Builder &builder = kernel.getGraphBuilder();
  auto narrow = [&](Value wide) {
    return kernel.getInput(
        builder.convert<graph::CastOp>(wide, kernel.getI32Type()));
  };
  extraBias.wrapped = narrow(constant);
  if (arithmetic.isWide)
    extraBias.coarse = narrow(builder.binary<graph::DivOp>(
        constant, builder.indices(WideSums::kUnit, {})));
}

WideSums SumFinisher::addBias(WideSums sums, Index channel, int64_t width) {
  auto load = [&](Value buffer) {
    return kernel.resize(kernel.load(buffer, channel, width),
                         kernel.getTarget().getLanes());
  };
  if (bias)
    sums = sums.plus(kernel, WideSums::from(kernel, load(bias)));
  if (extraBias.wrapped)
    sums = sums.plus(kernel, {load(extraBias.wrapped), load(extraBias.coarse)});
  return sums;
}

Value SumFinisher::loadBias(Type type, const Index &channel, int64_t width) {
  if (bias && type.isF32() && sumsFitFloats)
    return kernel.toFloats(kernel.load(bias, channel, width)).get();
  Value sum;
  for (Value part : {bias, extraBias.wrapped})
    if (part && getElementTypeOrSelf(part) == type) {
      Value loaded = kernel.load(part, channel, width);
      sum = sum ? arith::AddIOp::create(kernel, sum, loaded) : loaded;
    }
  return sum;
}

void SumFinisher::emit(Value sums, bool hasBias, ArrayRef<Index> rows,
                       Index channel) {
  int64_t width =
      cast<VectorType>(sums.getType()).getNumElements() / rows.size();
  auto load = [&](Value buffer) {
    return kernel.repeat(kernel.load(buffer, channel, width), rows.size());
  };
  // Whole numbers that were summed in f32, to which a bias may be too large to
  // add exactly.
  bool lacksBias = bias && !hasBias;
  if (getElementTypeOrSelf(sums).isF32() && (lacksBias || keepsSums))
    sums = Floats(sums, kernel).toIntegers();
  if (lacksBias)
    sums = arith::AddIOp::create(kernel, sums, load(bias));
  if (keepsSums)
    return epilogue.emitSums(sums, rows, channel);
  Floats values = getElementTypeOrSelf(sums).isF32() ? Floats(sums, kernel)
                                                     : kernel.toFloats(sums);
  if (rescales)
    values = values * Floats(load(rescales), kernel);
  epilogue.emit(values, rows, channel);
}

} // namespace mlir::precast::cpu
