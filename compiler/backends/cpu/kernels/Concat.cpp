// A concatenation of channels that does more than copy: it requantizes its
// inputs, or has an epilogue. Each element goes through registers once.

#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"

namespace mlir::precast::cpu {

static constexpr int64_t kConcatVectors = 4;

/// Elements of an input, in units of the result's scale.
static Floats loadInput(KernelBuilder &kernel, Value input,
                        graph::FusionOp fusion, const Index &offset,
                        int64_t width) {
  if (input.getParentBlock() != fusion.getBody())
    return loadCentered(kernel, input, offset, width);
  Operation *requantize = input.getDefiningOp();
  Floats values =
      loadCentered(kernel, requantize->getOperand(0), offset, width);
  return values * getRescale(kernel, requantize, 0, width);
}

void generateConcat(KernelBuilder &kernel, graph::FusionOp fusion) {
  auto concat = cast<graph::ConcatOp>(getAnchor(fusion));
  int64_t columns = concat.getType().getShape().back();
  int64_t step = kConcatVectors * kernel.getTarget().getLanes();
  Blocking blocks = Blocking::balance(
      graph::getExtents(concat.getType()).drop_back().getProduct(),
      kElementsPerItem / columns);
  Epilogue epilogue(kernel, fusion);
  kernel.forEachItem(blocks.getCount(), [&](const Index &item) {
    int64_t first = 0;
    for (Value input : concat.getInputs()) {
      int64_t own = graph::getShape(input).back();
      kernel.loop(blocks.getBlock(item), 1, [&](Index row) {
        kernel.forEachVector(
            {0, own}, own, step, [&](const Index &column, int64_t width) {
              Floats values =
                  loadInput(kernel, input, fusion, row * own + column, width);
              epilogue.emit(values, row, first + column);
            });
      });
      first += own;
    }
  });
}

} // namespace mlir::precast::cpu
