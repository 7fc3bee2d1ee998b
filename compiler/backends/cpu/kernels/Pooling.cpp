// Pools and means, with the channels in vector lanes.

#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Geometry.h"
#include "compiler/backends/cpu/kernels/SumBounds.h"
#include "compiler/backends/cpu/kernels/WideSums.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

/// Enough independent sums to hide the latency of an addition.
static constexpr int64_t kPoolVectors = 4;

/// A longer sum of like values would drift, so it is kept in f64.
static constexpr int64_t kMaxTermsInF32 = 1024;

/// How many trailing axes of the result make up its channels.
static size_t countChannelAxes(Operation *op, int64_t channels) {
  if (!isa<graph::ReduceMeanOp>(op))
    return 1;
  ArrayRef<int64_t> shape = graph::getShape(op->getResult(0));
  size_t axes = 0;
  while (llvm::product_of(shape.take_back(axes)) != channels)
    ++axes;
  return axes;
}

namespace {
class PoolingGenerator {
public:
  PoolingGenerator(KernelBuilder &kernel, graph::FusionOp fusion, Operation *op)
      : kernel(kernel), op(op), input(op->getOperand(0)),
        geometry(*Geometry::get(op)),
        epilogue(kernel, fusion,
                 countChannelAxes(op, geometry.outputChannels)) {}

  void generate() {
    Index rows = geometry.batch * geometry.height.output;
    int64_t channels = geometry.outputChannels;
    int64_t step = kPoolVectors * kernel.getTarget().getLanes();
    int64_t readsPerChannel = geometry.width.output.getMax() *
                              geometry.height.taps * geometry.width.taps;
    Blocking blocks = Blocking::balance(
        channels,
        rows.getMin() >= kPreferredItems ? channels
                                         : kElementsPerItem / readsPerChannel,
        step);
    kernel.forEachItem(rows * blocks.getCount(), [&](const Index &item) {
      Index row = item / blocks.getCount();
      Range block = blocks.getBlock(item % blocks.getCount());
      kernel.loop({0, geometry.width.output}, 1, [&](Index x) {
        kernel.forEachVector(
            block, channels, step, [&](const Index &channel, int64_t width) {
              Floats result = pool(row, x, channel, width);
              epilogue.emit(result, row * geometry.width.output + x, channel);
            });
      });
    });
  }

private:
  /// Folds `combine` over the stored values of a window.
  Value reduce(const Index &row, const Index &x, Index channel, Value initial,
               function_ref<Value(Value, Value)> combine) {
    const Axis &height = geometry.height;
    const Axis &width = geometry.width;
    int64_t lanes = cast<VectorType>(initial.getType()).getNumElements();
    Index image = row / height.output;
    Index y = row % height.output;
    Index top = height.getStart(y);
    Index left = width.getStart(x);
    Range columns = width.getTapsInside(x);
    auto reduceRow = [&](const Index &tapY, ValueRange outer) {
      Index inputY = top + tapY * height.dilation;
      return kernel.loop(
          columns, 1, outer, [&](const Index &tapX, ValueRange inner) {
            Index pixel =
                geometry.locate(image, inputY, left + tapX * width.dilation);
            Value values =
                kernel.load(kernel.getInput(input), pixel + channel, lanes);
            return KernelBuilder::Values{combine(inner.front(), values)};
          });
    };
    return kernel.loop(height.getTapsInside(y), 1, initial, reduceRow).front();
  }

  Floats pool(const Index &row, const Index &x, const Index &channel,
              int64_t width) {
    return isa<graph::MaxPoolOp>(op) ? findMaximum(row, x, channel, width)
                                     : findMean(row, x, channel, width);
  }

  Floats findMaximum(const Index &row, const Index &x, const Index &channel,
                     int64_t width) {
    if (!graph::isQuantized(input))
      return {
          reduce(row, x, channel, Floats::splat(-INFINITY, width, kernel).get(),
                 [&](Value greatest, Value next) {
                   return Floats::getGreater({greatest, kernel}, {next, kernel})
                       .get();
                 }),
          kernel};

    int64_t lowest = graph::Encoding::get(input).lowest;
    Type type = getElementTypeOrSelf(kernel.getInput(input));
    Value initial = kernel.getIntegers(lowest, VectorType::get(width, type));
    Value stored = reduce(
        row, x, channel, initial, [&](Value greatest, Value next) -> Value {
          if (lowest < 0)
            return arith::MaxSIOp::create(kernel, greatest, next);
          return arith::MaxUIOp::create(kernel, greatest, next);
        });
    return center(kernel, input, stored);
  }

  Floats countTaps(const Index &row, const Index &x, int64_t width) {
    auto pool = dyn_cast<graph::AvgPoolOp>(op);
    auto count = [&](const Axis &axis, const Index &position) {
      Range taps = pool && pool.getCountPads()
                       ? axis.getTapsInsidePadding(position)
                       : axis.getTapsInside(position);
      return taps.end - taps.begin;
    };
    Index rows = count(geometry.height, row % geometry.height.output);
    Value taps = arith::IndexCastOp::create(
        kernel, kernel.getI32Type(),
        (rows * count(geometry.width, x)).materialize(kernel));
    return kernel.toFloats(vector::BroadcastOp::create(
        kernel, VectorType::get(width, taps.getType()), taps));
  }

  Floats sumFloats(const Index &row, const Index &x, const Index &channel,
                   int64_t width) {
    bool isLong = geometry.height.taps * geometry.width.taps > kMaxTermsInF32;
    Type type = isLong ? kernel.getF64Type() : kernel.getF32Type();
    Value sum =
        reduce(row, x, channel, kernel.getZeros(type, width),
               [&](Value sum, Value next) {
                 if (isLong)
                   next = arith::ExtFOp::create(kernel, sum.getType(), next);
                 return arith::AddFOp::create(kernel, sum, next);
               });
    if (isLong)
      sum = arith::TruncFOp::create(
          kernel, VectorType::get(width, kernel.getF32Type()), sum);
    return {sum, kernel};
  }

  Floats sumIntegers(const Index &row, const Index &x, const Index &channel,
                     int64_t width) {
    bool isWide = geometry.height.taps * geometry.width.taps >
                  INT32_MAX / getGreatestCentered(input);
    unsigned bits = isWide ? 64 : 32;
    Value sum = reduce(
        row, x, channel, kernel.getZeros(kernel.getIntegerType(bits), width),
        [&](Value sum, Value next) {
          next = centerIntegers(kernel, input, next);
          return arith::AddIOp::create(
              kernel, sum, kernel.extend(next, kernel.getI32Type(), bits));
        });
    return isWide ? WideSums::from(kernel, sum).toFloats(kernel)
                  : kernel.toFloats(sum);
  }

  Floats findMean(const Index &row, const Index &x, const Index &channel,
                  int64_t width) {
    Floats count = countTaps(row, x, width);
    if (!graph::isQuantized(input))
      return sumFloats(row, x, channel, width) / count;

    Floats sum = sumIntegers(row, x, channel, width);
    Floats factor = getRescale(kernel, op, 0, width) / count;
    return sum * factor;
  }

  KernelBuilder &kernel;
  Operation *op;
  Value input;
  Geometry geometry;
  Epilogue epilogue;
};
} // namespace

void generatePooling(KernelBuilder &kernel, graph::FusionOp fusion) {
  PoolingGenerator(kernel, fusion, getAnchor(fusion)).generate();
}

} // namespace mlir::precast::cpu
