// How QNN's data types are stored. The compiler shares this with the runtime.

#ifndef PRECAST_RUNTIME_BACKENDS_QNN_DATATYPES_H
#define PRECAST_RUNTIME_BACKENDS_QNN_DATATYPES_H

#include "runtime/core/ElementType.h"
#include "runtime/schema/qnn_generated.h"

#include <iterator>
#include <optional>

namespace precast::runtime::qnn {

using schema::qnn::DataType;

struct DataTypeInfo {
  ElementType storage;
  bool isFixedPoint;
};

/// Indexed by DataType.
inline constexpr DataTypeInfo kDataTypes[] = {
    {ElementType::I8, false},   {ElementType::I16, false},
    {ElementType::I32, false},  {ElementType::I64, false},
    {ElementType::U8, false},   {ElementType::U16, false},
    {ElementType::U32, false},  {ElementType::U64, false},
    {ElementType::F16, false},  {ElementType::F32, false},
    {ElementType::I8, true},    {ElementType::I16, true},
    {ElementType::I32, true},   {ElementType::U8, true},
    {ElementType::U16, true},   {ElementType::U32, true},
    {ElementType::Bool, false}, {ElementType::I4, true},
    {ElementType::U4, true},
};

static_assert(std::size(kDataTypes) == static_cast<size_t>(DataType::MAX) + 1);

constexpr const DataTypeInfo &getInfo(DataType type) {
  return kDataTypes[static_cast<size_t>(type)];
}

constexpr std::optional<DataType> findDataType(ElementType storage,
                                               bool isFixedPoint) {
  for (size_t index = 0; index < std::size(kDataTypes); ++index)
    if (kDataTypes[index].storage == storage &&
        kDataTypes[index].isFixedPoint == isFixedPoint)
      return static_cast<DataType>(index);
  return std::nullopt;
}

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_DATATYPES_H
