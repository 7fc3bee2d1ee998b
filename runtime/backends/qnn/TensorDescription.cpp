#include "runtime/backends/qnn/TensorDescription.h"

#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"

#include <algorithm>

namespace precast::runtime::qnn {

namespace {

using Fault = const char *;

template <typename Table>
void readWhole(const Table &table, Encoding &encoding) {
  encoding.scale = table.scale();
  encoding.offset = table.offset();
}

template <typename Table>
void readArrays(const Table &table, Encoding &encoding) {
  encoding.scales = toSpan(table.scales());
  encoding.offsets = toSpan(table.offsets());
}

Encoding readEncoding(const schema::qnn::Tensor &tensor) {
  Encoding encoding;
  encoding.kind =
      tensor.encoding() ? tensor.encoding_type() : EncodingKind::NONE;
  if (const auto *whole = tensor.encoding_as_ScaleOffset()) {
    readWhole(*whole, encoding);
  } else if (const auto *narrow = tensor.encoding_as_BwScaleOffset()) {
    readWhole(*narrow, encoding);
    encoding.bits = narrow->bits();
  } else if (const auto *perAxis = tensor.encoding_as_AxisScaleOffset()) {
    readArrays(*perAxis, encoding);
    encoding.axis = perAxis->axis();
  } else if (const auto *both = tensor.encoding_as_BwAxisScaleOffset()) {
    readArrays(*both, encoding);
    encoding.axis = both->axis();
    encoding.bits = both->bits();
  } else if (const auto *blocks = tensor.encoding_as_Block()) {
    readArrays(*blocks, encoding);
    encoding.block = toSpan(blocks->block());
  } else if (const auto *expansion = tensor.encoding_as_BlockwiseExpansion()) {
    encoding.scales = toSpan(expansion->scales());
    encoding.axis = expansion->axis();
    encoding.bits = expansion->bits();
    encoding.blocksPerChannel = expansion->blocks_per_channel();
    encoding.multipliers = toSpan(expansion->multipliers());
  }
  return encoding;
}

Fault checkBlocks(const TensorDescription &tensor) {
  const Encoding &encoding = tensor.encoding;
  if (encoding.block.size() != tensor.dimensions.size() ||
      std::count(encoding.block.begin(), encoding.block.end(), 0) != 0)
    return "its block does not suit its shape";
  // There are no more blocks than elements, so this cannot overflow.
  uint64_t count = 1;
  for (size_t axis = 0; axis < encoding.block.size(); ++axis)
    count *= (tensor.dimensions[axis] - 1) / encoding.block[axis] + 1;
  return encoding.scales.size() == count && encoding.offsets.size() == count
             ? nullptr
             : "its scales and offsets do not match its blocks";
}

Fault checkExpansion(const TensorDescription &tensor) {
  constexpr uint8_t kMaxBits = 8, kMaxMultiplier = 16;
  const Encoding &encoding = tensor.encoding;
  if (encoding.bits > kMaxBits ||
      getInfo(getInfo(tensor.type).storage).kind != ElementKind::Signed)
    return "a blockwise expansion needs signed values of at most 8 bits";
  uint64_t channels = encoding.scales.size();
  uint64_t blocks = encoding.blocksPerChannel;
  if (blocks == 0 ||
      getElementCount(tensor.getLayout()) / channels % blocks != 0 ||
      encoding.multipliers.size() != channels * blocks)
    return "its multipliers do not match its blocks";
  for (uint8_t multiplier : encoding.multipliers)
    if (multiplier < 1 || multiplier > kMaxMultiplier)
      return "a multiplier is not from 1 to 16";
  return nullptr;
}

Fault checkEncoding(const TensorDescription &tensor) {
  const Encoding &encoding = tensor.encoding;
  if (!getInfo(tensor.type).isFixedPoint)
    return encoding.kind == EncodingKind::NONE
               ? nullptr
               : "it has an encoding, but is not fixed-point";
  if (encoding.kind == EncodingKind::NONE || encoding.kind > EncodingKind::MAX)
    return "it is fixed-point, but has no known encoding";
  for (float scale : encoding.getScales())
    if (!__builtin_isfinite(scale) || scale <= 0)
      return "a scale is not positive and finite";
  // The lowest has no zero point, since it cannot be negated.
  for (int32_t offset : encoding.getOffsets())
    if (offset == INT32_MIN)
      return "an offset is out of range";
  if (encoding.hasBits() &&
      (encoding.bits == 0 ||
       encoding.bits > getInfo(getInfo(tensor.type).storage).bits))
    return "its bit width does not fit its type";

  bool expands = encoding.kind == EncodingKind::BlockwiseExpansion;
  if (encoding.hasAxis() &&
      (encoding.axis >= tensor.dimensions.size() ||
       tensor.isDynamic(encoding.axis) ||
       encoding.scales.size() != tensor.dimensions[encoding.axis] ||
       (!expands && encoding.offsets.size() != encoding.scales.size())))
    return "its scales and offsets do not match its axis";
  if (expands)
    return checkExpansion(tensor);
  return encoding.kind == EncodingKind::Block ? checkBlocks(tensor) : nullptr;
}

} // namespace

Span<const float> Encoding::getScales() const {
  return isPerTensor() ? Span<const float>(&scale, 1) : scales;
}

Span<const int32_t> Encoding::getOffsets() const {
  return isPerTensor() ? Span<const int32_t>(&offset, 1) : offsets;
}

bool Encoding::hasAxis() const {
  return kind == EncodingKind::AxisScaleOffset ||
         kind == EncodingKind::BwAxisScaleOffset ||
         kind == EncodingKind::BlockwiseExpansion;
}

bool Encoding::hasBits() const {
  return kind == EncodingKind::BwScaleOffset ||
         kind == EncodingKind::BwAxisScaleOffset ||
         kind == EncodingKind::BlockwiseExpansion;
}

TensorDescription TensorDescription::read(const schema::qnn::Tensor &tensor) {
  return {toView(tensor.name()), tensor.role(),
          tensor.type(),         toSpan(tensor.dimensions()),
          readEncoding(tensor),  toSpan(tensor.dynamic())};
}

const char *TensorDescription::findFault() const {
  if (role > Role::MAX || type > DataType::MAX)
    return "its role or its type is unknown";
  if (dimensions.empty() || dimensions.size() > kMaxRank)
    return "its rank is out of range";
  if (std::count(dimensions.begin(), dimensions.end(), 0) != 0)
    return "it is empty";
  if (Tensor layout = getLayout();
      !runtime::getByteSize(layout.type, layout.getShape()))
    return "it is too large";
  if (!dynamic.empty() && dynamic.size() != dimensions.size())
    return "its dynamic flags do not match its rank";
  for (uint8_t flag : dynamic)
    if (flag && role == Role::Static)
      return "it is a constant, but has a dynamic extent";
  return checkEncoding(*this);
}

Tensor TensorDescription::getLayout() const {
  Tensor layout;
  layout.type = getInfo(type).storage;
  for (uint32_t extent : dimensions)
    layout.extents[layout.rank++] = extent;
  return layout;
}

uint64_t TensorDescription::getByteSize() const {
  return runtime::getByteSize(getLayout());
}

} // namespace precast::runtime::qnn
