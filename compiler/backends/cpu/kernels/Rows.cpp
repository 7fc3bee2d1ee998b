// Softmax, the norms and extremes, in f32 along the last axes. Each row is read
// a few times, and is short enough to stay in cache meanwhile.

#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Transcendentals.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::precast::cpu {

/// Enough independent sums to hide most of the latency of an addition.
static constexpr int64_t kRowVectors = 2;

namespace {
class RowGenerator {
public:
  RowGenerator(KernelBuilder &kernel, graph::FusionOp fusion, Operation *op)
      : kernel(kernel), op(op), epilogue(kernel, fusion),
        step(kRowVectors * kernel.getTarget().getLanes()) {
    graph::Extents shape = graph::getExtents(op->getOperand(0));
    size_t first = shape.size() - 1;
    if (isa<graph::ReduceOp>(op))
      first = llvm::mismatch(shape, graph::getExtents(op->getResult(0))).first -
              shape.begin();
    rows = shape.take_front(first).getProduct();
    columns = shape.drop_front(first).getProduct();
  }

  void generate() {
    Blocking blocks =
        Blocking::balance(rows, kElementsPerItem / columns.getMax());
    kernel.forEachItem(blocks.getCount(), [&](const Index &item) {
      kernel.loop(blocks.getBlock(item), 1, [&](const Index &row) {
        if (auto extreme = dyn_cast<graph::ReduceOp>(op))
          return emitExtreme(extreme.getKind(), row);
        isa<graph::SoftmaxOp>(op) ? emitSoftmax(row) : emitNorm(row);
      });
    });
  }

private:
  /// Gives `width` elements of a row, from a column on.
  using Producer = function_ref<Floats(Index column, int64_t width)>;

  Floats load(unsigned operand, const Index &offset, int64_t width) {
    return loadCentered(kernel, op->getOperand(operand), offset, width);
  }

  /// Combines a whole row into one lane.
  Floats reduce(float identity, Floats::Combine combine, Producer produce) {
    return kernel
        .foldVectors(
            {0, columns}, columns, step, Floats::splat(identity, step, kernel),
            [&](const Index &column, int64_t width, Floats total) {
              return combine(total, produce(column, width).pad(step, identity));
            })
        .foldTo(1, combine);
  }

  void finish(Index row, Producer produce) {
    kernel.forEachVector({0, columns}, columns, step,
                         [&](const Index &column, int64_t width) {
                           epilogue.emit(produce(column, width), row, column);
                         });
  }

  void emitExtreme(graph::Combiner kind, Index row) {
    bool isMax = kind == graph::Combiner::Max;
    Floats extreme = reduce(isMax ? -INFINITY : INFINITY,
                            isMax ? Floats::getGreater : Floats::getLesser,
                            [&](const Index &column, int64_t width) {
                              return load(0, row * columns + column, width);
                            });
    kernel.store(extreme.get(), kernel.getOutput(), row);
  }

  void emitSoftmax(const Index &row) {
    Index start = row * columns;
    Value powers =
        kernel.allocateScratch(kernel.getF32Type(), columns.getMax());
    Floats greatest = reduce(-INFINITY, Floats::keepGreater,
                             [&](const Index &column, int64_t width) {
                               return load(0, start + column, width);
                             });
    Floats sum =
        reduce(0, Floats::add, [&](const Index &column, int64_t width) {
          Floats values = load(0, start + column, width);
          values = emitDecay(values - greatest.spread(width), Bits::Any);
          kernel.store(values.get(), powers, column);
          return values;
        });
    Floats factor = Floats::splat(1, 1, kernel) / sum;
    finish(row, [&](const Index &column, int64_t width) {
      Floats values(kernel.load(powers, column, width), kernel);
      return values * factor.spread(width);
    });
  }

  void emitNorm(const Index &row) {
    Index start = row * columns;
    auto count = static_cast<float>(columns.getMax());
    std::optional<Floats> mean;
    auto center = [&](const Index &column, int64_t width) {
      Floats values = load(0, start + column, width);
      return mean ? values - mean->spread(width) : values;
    };
    if (isa<graph::LayerNormOp>(op))
      mean = reduce(0, Floats::add, center) / count;
    Floats squares =
        reduce(0, Floats::add, [&](const Index &column, int64_t width) {
          Floats values = center(column, width);
          return values * values;
        });
    float epsilon = cast<graph::KernelOp>(op).getKernel().floats.front();
    Floats deviation = (squares / count + epsilon).apply<math::SqrtOp>();
    Floats factor = Floats::splat(1, 1, kernel) / deviation;
    finish(row, [&](const Index &column, int64_t width) {
      Floats values = center(column, width);
      values = values * factor.spread(width);
      values = values * load(1, column, width);
      return op->getNumOperands() > 2 ? values + load(2, column, width)
                                      : values;
    });
  }

  KernelBuilder &kernel;
  Operation *op;
  Epilogue epilogue;
  int64_t step;
  Index rows, columns;
};
} // namespace

void generateRows(KernelBuilder &kernel, graph::FusionOp fusion) {
  RowGenerator(kernel, fusion, getAnchor(fusion)).generate();
}

} // namespace mlir::precast::cpu
