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

/// The name of the tensor or the symbolic number that an `Argument`, or an item
/// of a list of them, refers to. Empty for a literal.
StringRef getValueName(Json argument);

/// The names that a node reads.
SmallVector<StringRef> getOperandNames(Json node);
/// What a node gives, with lists flattened.
SmallVector<Json> getResults(Json node);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_SCHEMA_H
