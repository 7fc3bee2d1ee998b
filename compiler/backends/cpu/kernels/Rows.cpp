// Softmax, the norms and extremes, in f32 along the last axes. Each row is read
// a few times, and is short enough to stay in cache meanwhile.

#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Transcendentals.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

/// Enough independent sums to hide most of the latency of an addition.
static constexpr int64_t kRowVectors = 2;

namespace {
class RowGenerator {
public:
  RowGenerator(KernelBuilder &kernel, graph::FusionOp fusion, Operation *op)
      : kernel(kernel), op(op), epilogue(kernel, fusion),
        columns(isa<graph::ReduceOp>(op)
                    ? graph::getElementCount(op->getOperand(0)) /
                          graph::getElementCount(op->getResult(0))
                    : graph::getShape(op->getResult(0)).back()),
        step(kRowVectors * kernel.getTarget().getLanes()) {}

  void generate() {
    int64_t rows = graph::getElementCount(op->getOperand(0)) / columns;
    Blocking blocks = Blocking::balance(rows, kElementsPerItem / columns);
    kernel.forEachItem(blocks.getCount(), [&](Index item) {
      kernel.loop(blocks.getBlock(item), 1, [&](Index row) {
        if (auto extreme = dyn_cast<graph::ReduceOp>(op))
          return emitExtreme(extreme.getKind(), row);
        isa<graph::SoftmaxOp>(op) ? emitSoftmax(row) : emitNorm(row);
      });
    });
  }

private:
  /// Gives `width` elements of a row, from a column on.
  using Producer = function_ref<Floats(Index column, int64_t width)>;
  using Combine = Floats (*)(Floats, Floats);

  static Floats add(Floats lhs, Floats rhs) { return lhs + rhs; }
  /// It drops NaN, which reaches the sum of a softmax anyway.
  static Floats keepGreater(Floats lhs, Floats rhs) {
    return rhs.where(rhs > lhs, lhs);
  }

  Floats load(unsigned operand, Index offset, int64_t width) {
    return loadCentered(kernel, op->getOperand(operand), offset, width);
  }

  Floats shuffle(Floats lhs, Floats rhs, ArrayRef<int64_t> lanes) {
    return {vector::ShuffleOp::create(kernel, lhs.get(), rhs.get(), lanes),
            kernel};
  }

  Floats repeat(Floats single, int64_t width) {
    return shuffle(single, single, SmallVector<int64_t>(width, 0));
  }

  /// Combines a whole row into one lane.
  Floats reduce(float identity, Combine combine, Producer produce) {
    int64_t rest = columns % step;
    Value initial = Floats::splat(identity, step, kernel).get();
    Floats total(
        kernel
            .loop({0, columns - rest}, step, initial,
                  [&](Index column, ValueRange carried) {
                    Floats next = produce(column, step);
                    return KernelBuilder::Values{
                        combine({carried.front(), kernel}, next).get()};
                  })
            .front(),
        kernel);
    if (rest > 0) {
      Floats tail = produce(columns - rest, rest);
      auto lanes = llvm::map_to_vector(
          llvm::seq(step), [&](int64_t lane) { return std::min(lane, rest); });
      total = combine(
          total, shuffle(tail, Floats::splat(identity, rest, kernel), lanes));
    }
    for (int64_t half = step / 2; half > 0; half /= 2) {
      Floats low(kernel.slice(total.get(), 0, half), kernel);
      total = combine(low, {kernel.slice(total.get(), half, half), kernel});
    }
    return total;
  }

  void finish(Index row, Producer produce) {
    kernel.forEachVector({0, columns}, columns, step,
                         [&](Index column, int64_t width) {
                           epilogue.emit(produce(column, width), row, column);
                         });
  }

  void emitExtreme(graph::Combiner kind, Index row) {
    bool isMax = kind == graph::Combiner::Max;
    Floats extreme = reduce(isMax ? -INFINITY : INFINITY,
                            isMax ? Floats::getGreater : Floats::getLesser,
                            [&](Index column, int64_t width) {
                              return load(0, row * columns + column, width);
                            });
    kernel.store(extreme.get(), kernel.getOutput(), row);
  }

  void emitSoftmax(Index row) {
    Index start = row * columns;
    Value powers = kernel.allocateScratch(kernel.getF32Type(), columns);
    Floats greatest =
        reduce(-INFINITY, keepGreater, [&](Index column, int64_t width) {
          return load(0, start + column, width);
        });
    Floats sum = reduce(0, add, [&](Index column, int64_t width) {
      Floats values = load(0, start + column, width);
      values = emitDecay(values - repeat(greatest, width), Bits::Any);
      kernel.store(values.get(), powers, column);
      return values;
    });
    Floats factor = Floats::splat(1, 1, kernel) / sum;
    finish(row, [&](Index column, int64_t width) {
      Floats values(kernel.load(powers, column, width), kernel);
      return values * repeat(factor, width);
    });
  }

  void emitNorm(Index row) {
    Index start = row * columns;
    auto count = static_cast<float>(columns);
    std::optional<Floats> mean;
    auto center = [&](Index column, int64_t width) {
      Floats values = load(0, start + column, width);
      return mean ? values - repeat(*mean, width) : values;
    };
    if (isa<graph::LayerNormOp>(op))
      mean = reduce(0, add, center) / count;
    Floats squares = reduce(0, add, [&](Index column, int64_t width) {
      Floats values = center(column, width);
      return values * values;
    });
    float epsilon = cast<graph::KernelOp>(op).getKernel().floats.front();
    Floats deviation = (squares / count + epsilon).apply<math::SqrtOp>();
    Floats factor = Floats::splat(1, 1, kernel) / deviation;
    finish(row, [&](Index column, int64_t width) {
      Floats values = center(column, width);
      values = values * repeat(factor, width);
      values = values * load(1, column, width);
      return op->getNumOperands() > 2 ? values + load(2, column, width)
                                      : values;
    });
  }

  KernelBuilder &kernel;
  Operation *op;
  Epilogue epilogue;
  int64_t columns;
  int64_t step;
};
} // namespace

void generateRows(KernelBuilder &kernel, graph::FusionOp fusion) {
  RowGenerator(kernel, fusion, getAnchor(fusion)).generate();
}

} // namespace mlir::precast::cpu
