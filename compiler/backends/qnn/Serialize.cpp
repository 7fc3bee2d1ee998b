#include "compiler/backends/qnn/GraphWriter.h"
#include "compiler/backends/qnn/Passes.h"
#include "compiler/support/ArenaPlanner.h"
#include "dialects/graph/Constants.h"
#include "dialects/program/ProgramOps.h"
#include "runtime/schema/FileLayout.h"

namespace mlir::precast::qnn {

#define GEN_PASS_DEF_SERIALIZEPASS
#include "compiler/backends/qnn/Passes.h.inc"

/// A tensor has one role and one buffer, so an output that is also an input, a
/// constant or another output needs a copy.
static void separateOutputs(GraphOp op) {
  Operation *terminator = op.front().getTerminator();
  OpBuilder builder(terminator);
  DenseSet<Value> taken;
  for (OpOperand &output : terminator->getOpOperands()) {
    Value value = output.get();
    if (!isNode(value.getDefiningOp()) || !taken.insert(value).second)
      output.set(
          ReshapeOp::create(builder, value.getLoc(), value.getType(), value));
  }
}

static Workspace planWorkspace(GraphOp op) {
  DenseMap<Operation *, int64_t> steps;
  for (auto [step, each] : llvm::enumerate(op.getOps()))
    steps[&each] = step;

  SmallVector<Value> intermediates;
  SmallVector<ArenaRequest> requests;
  for (Operation &node : op.getOps()) {
    if (!isNode(&node))
      continue;
    for (Value result : node.getResults()) {
      if (getRole(result) != Role::Native)
        continue;
      int64_t last = steps[&node];
      for (Operation *user : result.getUsers())
        last = std::max(last, steps[user]);
      intermediates.push_back(result);
      requests.push_back({graph::getByteSize(graph::getTensorType(result)),
                          steps[&node], last});
    }
  }

  ArenaPlan plan = planArena(requests, ::precast::schema::kTensorAlignment);
  Workspace workspace;
  workspace.bytes = plan.bytes;
  for (auto [value, offset] : llvm::zip_equal(intermediates, plan.offsets))
    workspace.offsets[value] = offset;
  return workspace;
}

static LogicalResult replaceByDelegate(GraphOp op,
                                       ArrayRef<graph::DispatchOp> dispatches) {
  FailureOr<Fleet> fleet = Fleet::parse(op.getSoc(), op.getLoc());
  FailureOr<graph::ConstantData> contexts =
      op.getContexts() ? graph::evaluate(*op.getContexts(), op.getLoc())
                       : graph::ConstantData();
  if (failed(fleet) || failed(contexts))
    return failure();
  separateOutputs(op);
  Workspace workspace = planWorkspace(op);
  IRRewriter rewriter(op);
  FunctionType expected = op.getDispatchType();
  for (graph::DispatchOp dispatch : dispatches) {
    if (dispatch.getEntry() != 0 ||
        rewriter.getFunctionType(dispatch.getOperandTypes(),
                                 dispatch.getResultTypes()) != expected)
      return dispatch.emitOpError()
             << "expected entry 0 and the type " << expected;
    if (workspace.bytes != 0)
      dispatch.setWorkspace(workspace.bytes);
  }
  FailureOr<std::vector<uint8_t>> blob = writeGraph(op, *fleet, workspace);
  if (failed(blob))
    return failure();
  rewriter.replaceOpWithNewOp<program::DelegateOp>(
      op, op.getName(), kBackendName, ArrayRef(*blob),
      contexts->getValues<uint8_t>());
  return success();
}

namespace {
struct SerializePass : impl::SerializePassBase<SerializePass> {
  void runOnOperation() override {
    llvm::StringMap<SmallVector<graph::DispatchOp, 1>> dispatches;
    getOperation().walk([&](graph::DispatchOp dispatch) {
      dispatches[dispatch.getDelegate()].push_back(dispatch);
    });
    for (auto op : llvm::make_early_inc_range(getOperation().getOps<GraphOp>()))
      if (failed(replaceByDelegate(op, dispatches[op.getName()])))
        return signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast::qnn
