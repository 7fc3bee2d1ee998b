#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::cpu {

#define GEN_PASS_DEF_SPLITBATCHPASS
#include "compiler/backends/cpu/Passes.h.inc"

using namespace graph;

/// Each part has calls of its own.
static constexpr int64_t kMaxParts = 16;

static int64_t getBatch(Value tensor) {
  return getShape(tensor).empty() ? 1 : getShape(tensor).front();
}

/// Whether an operand has something for each sample of its op's result.
static bool isBatched(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (operand.getOperandNumber() == 0 && isa<ReshapeOp>(op))
    return true;
  ArrayRef<int64_t> shape = getShape(operand.get());
  bool isShared = operand.getOperandNumber() > 0 &&
                  (isa<ConvOp>(op) ||
                   (isa<MatMulOp, BlockMatMulOp>(op) && shape.size() < 3));
  return !isShared && shape.size() == getShape(op->getResult(0)).size() &&
         shape.front() == getBatch(op->getResult(0));
}

/// Whether each sample of the result depends on that sample alone.
static bool keepsSamplesApart(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
      hasVaryingTypes(op) || getShape(op->getResult(0)).size() < 2 ||
      getBatch(op->getResult(0)) < 2)
    return false;
  bool keepsBatch = getBatch(op->getOperand(0)) == getBatch(op->getResult(0));
  bool isKnown =
      TypeSwitch<Operation *, bool>(op)
          .Case([](TransposeOp own) { return own.getPermutation()[0] == 0; })
          .Case(
              [&](SliceOp own) { return keepsBatch && own.getSteps()[0] == 1; })
          .Case([&](SoftmaxOp own) { return own.getAxis() != 0; })
          .Case([](AttentionOp own) { return own.getType().getRank() > 2; })
          .Case<AvgPoolOp, BlockMatMulOp, ConcatOp, ConvOp, LayerNormOp,
                MatMulOp, MaxPoolOp, ReduceMeanOp, ReduceOp, ReshapeOp,
                RmsNormOp>([&](auto) { return keepsBatch; })
          .Default(op->hasTrait<Pointwise>());
  // Weights for each sample would have to be cut before they are packed.
  return isKnown && llvm::none_of(op->getOpOperands(), [](OpOperand &operand) {
           return isBatched(operand) &&
                  (getConstantAttr(operand.get()) ||
                   operand.get().getDefiningOp<DequantizeBlocksOp>());
         });
}

/// The bytes that `op` reads and writes for the whole batch, if cutting it into
/// parts saves more than it costs to read its weights again. Otherwise 0.
static int64_t countTraffic(Operation *op) {
  if (op->hasTrait<Pointwise>() || isView(op))
    return 0;
  int64_t samples = getByteSize(getTensorType(op->getResult(0))), shared = 0;
  for (OpOperand &operand : op->getOpOperands())
    (isBatched(operand) ? samples : shared) +=
        getByteSize(getTensorType(operand.get()));
  return samples / getBatch(op->getResult(0)) > shared ? samples : 0;
}

/// Replaces `ops` by copies for each of `parts` equal parts of their batch.
static void split(ArrayRef<Operation *> ops, ArrayRef<Value> results,
                  int64_t parts) {
  OpBuilder opBuilder(ops.back());
  int64_t count = getBatch(ops.front()->getResult(0)) / parts;
  auto getPartShape = [&](Value whole) {
    Shape shape(getShape(whole));
    shape.front() = count;
    return shape;
  };
  SmallVector<IRMapping> copies(parts);
  for (auto [part, copy] : llvm::enumerate(copies))
    for (Operation *op : ops) {
      Operation *own = opBuilder.clone(*op);
      for (OpOperand &operand :
           llvm::make_filter_range(op->getOpOperands(), isBatched)) {
        Value whole = operand.get();
        if (!copy.contains(whole)) {
          Shape starts(getShape(whole).size(), 0), steps(starts.size(), 1);
          starts.front() = part * count;
          OpBuilder before(own);
          copy.map(whole,
                   graph::Builder(before, op->getLoc())
                       .slice(whole, starts, steps, getPartShape(whole)));
        }
        own->setOperand(operand.getOperandNumber(), copy.lookup(whole));
      }
      Value result = op->getResult(0);
      own->getResult(0).setType(
          getTensorType(result).clone(getPartShape(result)));
      copy.map(result, own->getResult(0));
    }
  for (Value result : results) {
    auto pieces = llvm::map_to_vector(
        copies, [&](IRMapping &copy) { return copy.lookup(result); });
    result.replaceAllUsesWith(
        graph::Builder(opBuilder, result.getLoc()).concat(pieces, 0));
  }
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

/// Splits the start of a run of ops that keep the same samples apart.
static void splitIfLarge(ArrayRef<Operation *> run, int64_t cacheBytes) {
  size_t length = 0;
  int64_t greatest = 0;
  for (auto [index, op] : llvm::enumerate(run)) {
    int64_t traffic = countTraffic(op);
    greatest = std::max(greatest, traffic);
    // The pointwise ops that follow will be fused with it.
    if (traffic > cacheBytes ||
        (length > 0 && length == index && op->hasTrait<Pointwise>()))
      length = index + 1;
  }
  run = run.take_front(length);

  DenseSet<Operation *> inside(run.begin(), run.end());
  SmallVector<Value> results;
  int64_t keptInside = 0;
  for (Operation *op : run) {
    int64_t bytes = getByteSize(getTensorType(op->getResult(0)));
    if (llvm::any_of(op->getUsers(),
                     [&](Operation *user) { return !inside.contains(user); })) {
      results.push_back(op->getResult(0));
      keptInside -= bytes;
    } else {
      keptInside += countTraffic(op) > 0 ? bytes : 0;
    }
  }
  // What leaves the run is copied once more.
  if (keptInside <= 0)
    return;

  int64_t batch = getBatch(run.front()->getResult(0)), parts = 1;
  for (int64_t count = 2; count <= kMaxParts && greatest / parts > cacheBytes;
       ++count)
    parts = batch % count == 0 ? count : parts;
  if (parts > 1)
    split(run, results, parts);
}

/// Whether `op` can follow `run`. It must not take whole what that has in
/// parts.
static bool continues(Operation *op, const llvm::SetVector<Operation *> &run) {
  return getBatch(op->getResult(0)) == getBatch(run.front()->getResult(0)) &&
         llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
           return isBatched(operand) ||
                  !run.contains(operand.get().getDefiningOp());
         });
}

namespace {
struct SplitBatchPass : impl::SplitBatchPassBase<SplitBatchPass> {
  using SplitBatchPassBase::SplitBatchPassBase;

  void runOnOperation() override {
    for (PartitionOp partition : getPartitions(getOperation(), kBackendName)) {
      llvm::SetVector<Operation *> run;
      // The terminator ends the last run.
      for (Operation &op : llvm::make_early_inc_range(*partition.getBody())) {
        bool isApart = keepsSamplesApart(&op);
        // It can stay where it is, ahead of the copies.
        if (!isApart && !isa<YieldOp>(op) &&
            llvm::none_of(op.getOperands(), [&](Value operand) {
              return run.contains(operand.getDefiningOp());
            }))
          continue;
        if (!run.empty() && (!isApart || !continues(&op, run)))
          splitIfLarge(run.takeVector(), cacheBytes);
        if (isApart)
          run.insert(&op);
      }
    }
  }
};
} // namespace

} // namespace mlir::precast::cpu
