#include "compiler/backends/Backend.h"
#include "compiler/backends/qnn/OpSupport.h"
#include "compiler/backends/qnn/Options.h"
#include "compiler/backends/qnn/Passes.h"
#include "compiler/backends/qnn/Patterns.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::precast::qnn {

#define GEN_PASS_DEF_CONVERTPARTITIONSPASS
#include "compiler/backends/qnn/Passes.h.inc"

static LogicalResult checkPartition(graph::PartitionOp partition,
                                    const Fleet &fleet) {
  for (Operation &op : partition.getBody()->without_terminator())
    if (Objection objection = isRelabeling(&op) ? "it adds or drops an encoding"
                                                : checkSupport(&op, fleet))
      return op.emitOpError("cannot be in a qnn partition: ") << *objection;
  return success();
}

/// Moves the ops of `partition` into a graph that is in no module yet, along
/// with copies of their constants. The other values that they use are `inputs`.
static GraphOp outline(graph::PartitionOp partition, StringRef name,
                       StringRef socs, SmallVectorImpl<Value> &inputs) {
  llvm::SetVector<Value> captured;
  getUsedValuesDefinedAbove(partition.getRegion(), captured);
  Block *body = partition.getBody();
  IRRewriter rewriter(&body->front());
  for (Value outer : captured) {
    bool isConstant = graph::getConstantAttr(outer) != nullptr;
    Value inner =
        isConstant ? rewriter.clone(*outer.getDefiningOp())->getResult(0)
                   : Value(body->addArgument(outer.getType(), outer.getLoc()));
    replaceAllUsesInRegionWith(outer, inner, partition.getRegion());
    if (!isConstant)
      inputs.push_back(outer);
    else if (outer.use_empty())
      rewriter.eraseOp(outer.getDefiningOp());
  }
  Operation *yield = body->getTerminator();
  rewriter.setInsertionPoint(yield);
  rewriter.replaceOpWithNewOp<ReturnOp>(yield, yield->getOperands());

  rewriter.clearInsertionPoint();
  FunctionType type = rewriter.getFunctionType(body->getArgumentTypes(),
                                               partition.getResultTypes());
  auto outlined = GraphOp::create(
      rewriter, partition.getLoc(), name, type, socs,
      QnnDialect::ContextsAttrHelper(partition.getContext()).getAttr(partition),
      /*arg_attrs=*/nullptr, /*res_attrs=*/nullptr);
  outlined.getBody().takeBody(partition.getRegion());
  return outlined;
}

/// Makes each constant of `outlined` a static tensor, whose stored values are
/// then built by `caller` and appended to `operands`.
static void borrowConstants(GraphOp outlined, OpBuilder &caller,
                            SmallVectorImpl<Value> &operands) {
  for (auto constant :
       llvm::make_early_inc_range(outlined.getOps<graph::ConstantOp>())) {
    operands.push_back(graph::Builder(caller, constant.getLoc())
                           .constant(constant.getValue()));
    IRRewriter(constant).replaceOpWithNewOp<StaticOp>(
        constant, constant.getType(), /*value=*/nullptr, /*bits=*/nullptr,
        /*encoding=*/nullptr);
  }
}

namespace {
struct ConvertPartitionsPass
    : impl::ConvertPartitionsPassBase<ConvertPartitionsPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    populateConversionPatterns(set);
    patterns = std::move(set);
    return success();
  }

  LogicalResult convert(graph::PartitionOp partition, StringRef name,
                        const Options &options, SymbolTable &symbols) {
    if (failed(checkPartition(partition, options.fleet)))
      return failure();
    SmallVector<Value> operands;
    GraphOp outlined = outline(partition, name, options.socList, operands);
    Operation *method =
        symbols.getOp()->getRegion(0).findAncestorOpInRegion(*partition);
    symbols.insert(outlined, method->getIterator());
    // Merging equal constants would lose the names in their locations.
    if (failed(applyPatternsGreedily(
            outlined, patterns,
            GreedyRewriteConfig().enableConstantCSE(false))))
      return failure();

    IRRewriter rewriter(partition);
    borrowConstants(outlined, rewriter, operands);
    rewriter.replaceOpWithNewOp<graph::DispatchOp>(
        partition, partition.getResultTypes(), outlined.getName(), /*entry=*/0,
        operands, /*workspace=*/nullptr, /*reusable=*/nullptr);
    return success();
  }

  void runOnOperation() override {
    FailureOr<Options> options = Options::get(getOperation());
    if (failed(options))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    for (auto [index, partition] :
         llvm::enumerate(getPartitions(getOperation(), kBackendName)))
      if (failed(convert(partition, (kBackendName + Twine(index)).str(),
                         *options, symbols)))
        return signalPassFailure();
  }

  FrozenRewritePatternSet patterns;
};
} // namespace

} // namespace mlir::precast::qnn
