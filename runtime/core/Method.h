#ifndef PRECAST_RUNTIME_CORE_METHOD_H
#define PRECAST_RUNTIME_CORE_METHOD_H

#include "runtime/core/Result.h"
#include "runtime/core/Value.h"

namespace precast::schema {
struct Method;
} // namespace precast::schema

namespace precast::runtime {

/// The values that an extent or an int may take.
struct Range {
  bool contains(int64_t value) const { return min <= value && value <= max; }

  int64_t min = INT64_MIN;
  int64_t max = INT64_MAX;
  /// The symbol that it sets or follows, if any.
  std::string_view symbol;
};

/// What a method takes or gives at one position.
struct PortInfo {
  std::string_view name;
  ValueKind kind = ValueKind::Tensor;
  /// For a tensor: its type, encoding and greatest shape, with no data. It is
  /// dense and row-major.
  Tensor tensor;
  Range extents[kMaxRank];
  /// The size at the greatest shape.
  size_t bytes = 0;
  /// For an int, or for a scalar that is fixed: `Value::fromRegister` reads it.
  Range values;
  /// The model was exported for one value of this scalar input, so it may be
  /// left unbound.
  bool isFixed = false;
};

/// Describes a method without running it. It points into the program's bytes.
class Method {
public:
  std::string_view getName() const;

  size_t getInputCount() const;
  size_t getOutputCount() const;

  /// `index` must be below the count.
  PortInfo getInput(size_t index) const;
  PortInfo getOutput(size_t index) const;

  /// The error lists the names that there are.
  Result<size_t> findInput(std::string_view name) const;
  Result<size_t> findOutput(std::string_view name) const;

  /// Its intermediates. Session::getMemoryNeeds gives the whole of the memory.
  uint64_t getArenaBytes() const;

  const schema::Method &getSchema() const { return *method; }

private:
  friend class Program;
  explicit Method(const schema::Method &method) : method(&method) {}

  const schema::Method *method;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_METHOD_H
