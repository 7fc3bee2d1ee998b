#include "compiler/import/onnx/Types.h"

#include "dialects/graph/Types.h"

namespace mlir::precast::onnx {

using runtime::ElementType;

namespace {
struct DataType {
  StringLiteral name;
  std::optional<ElementType> elementType = std::nullopt;
};
} // namespace

/// Indexed by `TensorProto.DataType`.
static constexpr DataType kDataTypes[] = {
    {"UNDEFINED"},
    {"FLOAT", ElementType::F32},
    {"UINT8", ElementType::U8},
    {"INT8", ElementType::I8},
    {"UINT16", ElementType::U16},
    {"INT16", ElementType::I16},
    {"INT32", ElementType::I32},
    {"INT64", ElementType::I64},
    {"STRING"},
    {"BOOL", ElementType::Bool},
    {"FLOAT16", ElementType::F16},
    {"DOUBLE", ElementType::F64},
    {"UINT32", ElementType::U32},
    {"UINT64", ElementType::U64},
    {"COMPLEX64"},
    {"COMPLEX128"},
    {"BFLOAT16", ElementType::BF16},
    {"FLOAT8E4M3FN"},
    {"FLOAT8E4M3FNUZ"},
    {"FLOAT8E5M2"},
    {"FLOAT8E5M2FNUZ"},
    {"UINT4", ElementType::U4},
    {"INT4", ElementType::I4},
    {"FLOAT4E2M1"},
    {"FLOAT8E8M0"},
    {"UINT2"},
    {"INT2"},
    {"FLOAT6E2M3"},
    {"FLOAT6E3M2"},
};

Type importElementType(int64_t dataType, MLIRContext *context,
                       ErrorEmitter emitError) {
  if (static_cast<uint64_t>(dataType) >= std::size(kDataTypes)) {
    emitError() << "the element type " << dataType << " is unknown";
    return nullptr;
  }
  const DataType &row = kDataTypes[dataType];
  if (!row.elementType) {
    emitError() << "the element type " << row.name << " is not supported";
    return nullptr;
  }
  return graph::getElementType(context, *row.elementType);
}

int32_t getDataType(Type elementType) {
  if (std::optional<ElementType> type = graph::getRuntimeType(elementType))
    for (auto [index, row] : llvm::enumerate(kDataTypes))
      if (row.elementType == type)
        return index;
  return 0;
}

LogicalResult verifyShape(ArrayRef<int64_t> shape, ErrorEmitter emitError) {
  if (graph::isValidShape(shape))
    return success();
  return emitError() << "the shape " << graph::formatShape(shape)
                     << " is negative or too large: a tensor has at most "
                     << runtime::kMaxRank << " axes and " << graph::kMaxElements
                     << " elements";
}

RankedTensorType importTensorType(int64_t dataType, ArrayRef<int64_t> shape,
                                  MLIRContext *context,
                                  ErrorEmitter emitError) {
  Type elementType = importElementType(dataType, context, emitError);
  if (!elementType || failed(verifyShape(shape, emitError)))
    return nullptr;
  return RankedTensorType::get(shape, elementType);
}

std::string describeElementType(Type type) {
  return runtime::getInfo(*graph::getRuntimeType(type)).name;
}

std::string describeType(RankedTensorType type) {
  return describeElementType(type.getElementType()) + " " +
         graph::formatShape(graph::getExtents(type));
}

} // namespace mlir::precast::onnx
