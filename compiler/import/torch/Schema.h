#ifndef PRECAST_COMPILER_IMPORT_TORCH_SCHEMA_H
#define PRECAST_COMPILER_IMPORT_TORCH_SCHEMA_H

#include "dialects/graph/Builder.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast::torch {

/// A place in a JSON document, which may hold nothing. Looking further from
/// there finds nothing too, so only the final value needs a check.
class Json {
public:
  Json(const llvm::json::Value *value = nullptr) : value(value) {}

  explicit operator bool() const { return value != nullptr; }
  Json operator[](StringRef key) const;
  std::vector<Json> getItems() const;

  /// The schema writes a union as an object with one key. These give that key
  /// and its value.
  StringRef getTag() const;
  Json getPayload() const { return (*this)[getTag()]; }

  /// Empty if it is not a string.
  StringRef getString() const;
  /// A bool is an integer too, and an integer a number.
  std::optional<int64_t> getInt() const;
  std::optional<double> getNumber() const;

private:
  const llvm::json::Value *value;
};

/// The type for a `ScalarType`, or null after an error.
Type importScalarType(Json scalarType, Location loc);

/// A list of `SymInt`s, if all are constants.
std::optional<graph::Shape> getConstantInts(Json list);

/// The elements of the vector `storage` that a strided tensor sees.
Value buildStridedView(graph::Builder &builder, Value storage,
                       ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                       int64_t offset);

/// The axes from the greatest stride to the least, if in that order the tensor
/// is dense.
std::optional<graph::Shape> findDenseOrder(ArrayRef<int64_t> shape,
                                           ArrayRef<int64_t> strides);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_SCHEMA_H
