#include "runtime/backends/qnn/sim/Device.h"

#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {

namespace {

using schema::qnn::Node;
using schema::qnn::Soc;

bool isOneOf(const Node &node, std::initializer_list<std::string_view> types) {
  return std::count(types.begin(), types.end(), toView(node.type())) != 0;
}

/// Zero if there is none.
uint32_t getMaxRank(const Soc &soc, const Node &node) {
  for (uint32_t index = 0; index < getSize(soc.rank_limits()); ++index) {
    const schema::qnn::RankLimit &limit = *soc.rank_limits()->Get(index);
    if (toView(limit.op()) == toView(node.type()))
      return limit.max_rank();
  }
  return soc.max_rank();
}

template <typename... Arguments>
Status refuse(const Soc &soc, const char *format,
              const Arguments &...arguments) {
  Status error(StatusCode::Unsupported, "{} ", toView(soc.name()));
  error.append(format, arguments...);
  return error;
}

Status checkTensor(const Soc &soc, const Node &node,
                   const TensorDescription &tensor) {
  uint32_t maxRank = getMaxRank(soc, node);
  if (maxRank != 0 && tensor.dimensions.size() > maxRank)
    return refuse(soc, "takes {} up to rank {}, but \"{}\" has rank {}",
                  toView(node.type()), maxRank, tensor.name,
                  tensor.dimensions.size());
  if (!soc.has_float16() && kernels::isFloat(getInfo(tensor.type).storage) &&
      !isOneOf(node, {"Quantize", "Dequantize"}))
    return refuse(soc, "computes on no floats, such as \"{}\"", tensor.name);
  if (!soc.has_blockwise_expansion() &&
      tensor.encoding.kind == EncodingKind::BlockwiseExpansion)
    return refuse(soc, "has no blockwise expansion, which \"{}\" needs",
                  tensor.name);
  return {};
}

Status checkLimits(const Soc &soc, const Node &node,
                   Span<const GraphTensor> tensors) {
  for (const auto *ids : {node.inputs(), node.outputs()})
    for (uint32_t id : *ids)
      PRECAST_RETURN_IF_ERROR(
          checkTensor(soc, node, tensors[id].getDescription()));
  if (soc.has_16_bit_weights() ||
      !isOneOf(node, {"Conv2d", "DepthWiseConv2d", "TransposeConv2d",
                      "FullyConnected", "MatMul"}))
    return {};
  const TensorDescription &weights =
      tensors[node.inputs()->Get(1)].getDescription();
  if (weights.type == DataType::SFixedPoint16 ||
      weights.type == DataType::UFixedPoint16)
    return refuse(soc, "takes no 16-bit weights, such as \"{}\"", weights.name);
  return {};
}

} // namespace

Status blame(const Node &node, const Status &error) {
  return error.ok() ? error
                    : error.withContext("qnn node \"{}\"", toView(node.name()));
}

Status checkIds(const Node &node, size_t tensorCount) {
  for (const auto *ids : {node.inputs(), node.outputs()})
    for (uint32_t id : *ids)
      if (id >= tensorCount)
        return blame(node, kernels::invalid("there is no tensor {}", id));
  return {};
}

Status Device::prepare(const Node &node, Span<const GraphTensor> tensors,
                       Plan &plan) const {
  PRECAST_RETURN_IF_ERROR(checkIds(node, tensors.size()));
  PRECAST_RETURN_IF_ERROR(blame(node, lowerNode(node, tensors, plan)));
  for (const Soc *soc : socs)
    PRECAST_RETURN_IF_ERROR(blame(node, checkLimits(*soc, node, tensors)));
  return {};
}

} // namespace precast::runtime::qnn
