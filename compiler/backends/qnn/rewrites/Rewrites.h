// Rewrites within `graph`, which let more of a model run on the NPU.

#ifndef PRECAST_COMPILER_BACKENDS_QNN_REWRITES_REWRITES_H
#define PRECAST_COMPILER_BACKENDS_QNN_REWRITES_REWRITES_H

#include "compiler/backends/qnn/Soc.h"
#include "dialects/graph/Builder.h"

namespace mlir::precast::qnn {

/// Restates ops that the HTP lacks in terms of those that it has.
void addDecompositions(RewritePatternSet &patterns);

/// Brings a model that came quantized under the HTP's rules for encodings.
void addEncodingRewrites(RewritePatternSet &patterns, const Fleet &fleet);

/// Narrows int64 to int32, and counts every index from the start of its axis.
void addIntegerRewrites(RewritePatternSet &patterns);

/// Gives a softmax's masks values that fp16 can hold.
void addMaskRewrites(RewritePatternSet &patterns);

/// Gives windows two axes, and the strides and padding that the HTP gets right.
void addWindowRewrites(RewritePatternSet &patterns);

/// Moves the axis of an op that needs it last.
void addAxisRewrites(RewritePatternSet &patterns);

/// Merges the axes of ops whose rank is too high.
void addRankReductions(RewritePatternSet &patterns, const Fleet &fleet);

/// Replaces each `Op` by what `build` makes of it and a builder. `Op` may be
/// `KernelOp`. To decline, `build` gives null before it has made any op.
template <typename Op, typename Build>
void addRewrite(RewritePatternSet &patterns, Build build) {
  using Base =
      std::conditional_t<std::is_same_v<Op, graph::KernelOp>,
                         OpInterfaceRewritePattern<Op>, OpRewritePattern<Op>>;
  struct Pattern : Base {
    Pattern(MLIRContext *context, Build build)
        : Base(context), build(std::move(build)) {}

    LogicalResult matchAndRewrite(Op op,
                                  PatternRewriter &rewriter) const override {
      graph::Builder builder(rewriter, op.getLoc());
      Value replacement = build(op, builder);
      if (replacement)
        rewriter.replaceOp(op, replacement);
      return success(replacement != nullptr);
    }

    Build build;
  };
  patterns.add<Pattern>(patterns.getContext(), std::move(build));
}

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_REWRITES_REWRITES_H
