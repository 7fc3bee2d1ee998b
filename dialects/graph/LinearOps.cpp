#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Window.h"

namespace mlir::precast::graph {

static LogicalResult verifyBias(Value bias, const Extent &channels,
                                std::optional<Location> loc) {
  if (!bias || getExtents(bias) == Extents(channels))
    return success();
  return emitOptionalError(loc, "expected a bias of shape [", channels.str(),
                           "], found ", formatShape(getExtents(bias)));
}

FailureOr<Extents> ConvOp::inferShape(Adaptor op, std::optional<Location> loc) {
  ArrayRef<int64_t> input = getShape(op.getInput());
  ArrayRef<int64_t> filter = getShape(op.getFilter());
  if (filter.size() != input.size() || filter.size() < 3)
    return emitOptionalError(
        loc, "expected an input and a filter of one rank, at least 3, found ",
        formatShape(input), " and ", formatShape(filter));
  FailureOr<Extents> result =
      Window::ofConv(op).inferShape(getExtents(op.getInput()), loc);
  if (failed(result))
    return failure();

  auto groups = static_cast<int64_t>(op.getGroups());
  int64_t outputs = filter.back();
  if (groups < 1 || input.back() % groups != 0 || outputs % groups != 0)
    return emitOptionalError(loc, groups, " groups do not divide ",
                             input.back(), " input and ", outputs,
                             " output channels");
  int64_t groupInputs = filter[filter.size() - 2];
  if (groupInputs != input.back() / groups)
    return emitOptionalError(loc, "the filter takes ", groupInputs,
                             " channels in each group, but the input has ",
                             input.back() / groups);
  if (failed(verifyBias(op.getBias(), outputs, loc)))
    return failure();
  result->back() = outputs;
  return result;
}

KernelSpec ConvOp::getKernel() {
  KernelSpec spec{"conv", {static_cast<int64_t>(getGroups())}};
  Window::ofConv(*this).appendTo(spec.ints);
  return spec;
}

FailureOr<Extents> MatMulOp::inferShape(Adaptor op,
                                        std::optional<Location> loc) {
  Extents lhs = getExtents(op.getLhs());
  Extents rhs = getExtents(op.getRhs());
  std::optional<Extents> result;
  if (lhs.size() >= 2 && rhs.size() >= 2 && lhs.back() == rhs[rhs.size() - 2])
    result = detail::broadcast(lhs.drop_back(2), rhs.drop_back(2));
  if (!result)
    return emitOptionalError(loc, "cannot multiply ", formatShape(lhs), " by ",
                             formatShape(rhs));
  if (failed(verifyBias(op.getBias(), rhs.back(), loc)))
    return failure();
  result->append({lhs[lhs.size() - 2], rhs.back()});
  return *result;
}

KernelSpec MatMulOp::getKernel() { return {"matmul", {false, false}}; }

FailureOr<Extents> BlockMatMulOp::inferShape(Adaptor op,
                                             std::optional<Location> loc) {
  Extents result = getExtents(op.getLhs());
  Extents weights = getExtents(op.getWeights());
  if (result.empty() || weights.size() != 2 || weights[0] != result.back())
    return emitOptionalError(loc, "cannot multiply ", formatShape(result),
                             " by ", formatShape(weights));
  result.back() = weights[1];
  return result;
}

KernelSpec BlockMatMulOp::getKernel() {
  return {"block_matmul", {static_cast<int64_t>(getBlockSize())}};
}

FailureOr<Extents> AttentionOp::inferShape(Adaptor op,
                                           std::optional<Location> loc) {
  Extents query = getExtents(op.getQuery());
  std::optional<Extents> result =
      Extents(query.drop_back(query.size() < 2 ? 0 : 2));
  for (Value operand : op.getOperands()) {
    Extents shape = getExtents(operand);
    result = shape.size() < 2 ? std::nullopt
                              : detail::broadcast(*result, shape.drop_back(2));
    if (!result)
      return emitOptionalError(loc,
                               "expected batches of matrices that "
                               "broadcast, found ",
                               formatShape(query), " and ", formatShape(shape));
  }
  result->append({query[query.size() - 2], getExtents(op.getValue()).back()});
  return *result;
}

KernelSpec AttentionOp::getKernel() {
  return {"attention",
          {getZeroBlind()},
          {getScale().convertToFloat(), getFill().convertToFloat()}};
}

} // namespace mlir::precast::graph
