#include "compiler/backends/qnn/EncodingWriter.h"

#include "dialects/qnn/QnnOps.h"

namespace mlir::precast::qnn {

namespace schema = ::precast::schema::qnn;
using flatbuffers::FlatBufferBuilder;

template <typename Table>
static WrittenEncoding asEncoding(flatbuffers::Offset<Table> table) {
  return {schema::EncodingTraits<Table>::enum_value, table.Union()};
}

static WrittenEncoding write(FlatBufferBuilder &builder, BlockAttr blocks) {
  ArrayRef<int64_t> block = blocks.getExtents();
  std::vector<uint32_t> extents(block.begin(), block.end());
  std::vector<float> scales = blocks.getScales().asArrayRef();
  std::vector<int32_t> offsets = blocks.getOffsets().asArrayRef();
  return asEncoding(
      schema::CreateBlockDirect(builder, &extents, &scales, &offsets));
}

static WrittenEncoding write(FlatBufferBuilder &builder,
                             ExpansionAttr expansion, uint8_t bits) {
  std::vector<float> scales = expansion.getScales().asArrayRef();
  ArrayRef<int8_t> given = expansion.getMultipliers();
  std::vector<uint8_t> multipliers(given.begin(), given.end());
  return asEncoding(schema::CreateBlockwiseExpansionDirect(
      builder, bits, expansion.getAxis(), multipliers.size() / scales.size(),
      &scales, &multipliers));
}

static WrittenEncoding write(FlatBufferBuilder &builder,
                             const graph::Encoding &encoding,
                             std::optional<uint32_t> bits) {
  std::vector<float> scales(encoding.scales.begin(), encoding.scales.end());
  std::vector<int32_t> offsets(scales.size());
  llvm::transform(encoding.zeroPoints, offsets.begin(), std::negate());
  if (encoding.axis < 0)
    return bits ? asEncoding(schema::CreateBwScaleOffset(builder, *bits,
                                                         scales[0], offsets[0]))
                : asEncoding(schema::CreateScaleOffset(builder, scales[0],
                                                       offsets[0]));
  return bits ? asEncoding(schema::CreateBwAxisScaleOffsetDirect(
                    builder, *bits, encoding.axis, &scales, &offsets))
              : asEncoding(schema::CreateAxisScaleOffsetDirect(
                    builder, encoding.axis, &scales, &offsets));
}

WrittenEncoding writeEncoding(FlatBufferBuilder &builder, Value tensor) {
  auto constant = tensor.getDefiningOp<StaticOp>();
  std::optional<uint32_t> bits = constant ? constant.getBits() : std::nullopt;
  if (graph::isQuantized(tensor))
    return write(builder, graph::Encoding::get(tensor), bits);
  Attribute encoding = constant ? constant.getEncodingAttr() : nullptr;
  if (!encoding)
    return {schema::Encoding::NONE, 0};
  if (auto blocks = dyn_cast<BlockAttr>(encoding))
    return write(builder, blocks);
  return write(builder, cast<ExpansionAttr>(encoding),
               bits.value_or(constant.getType().getElementTypeBitWidth()));
}

} // namespace mlir::precast::qnn
