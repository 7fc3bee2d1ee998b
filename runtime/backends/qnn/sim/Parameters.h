#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_PARAMETERS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_PARAMETERS_H

#include "runtime/backends/qnn/sim/Plan.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/schema/qnn_generated.h"

#include <initializer_list>

namespace precast::runtime::qnn {

/// Reads the parameters of a node, each at most once. One that is missing or of
/// another kind reads as zeros or as empty, and is reported afterwards.
class Parameters {
public:
  explicit Parameters(const schema::qnn::Node &node)
      : parameters(*node.parameters()) {}

  bool getFlag(const char *name);
  int32_t getInteger(const char *name);
  float getReal(const char *name);
  /// The position of its value among `cases`.
  size_t getChoice(const char *name,
                   std::initializer_list<std::string_view> cases);
  /// A tensor parameter of exactly `count` values, which Ints can hold.
  Ints getIntegers(const char *name, size_t count);
  /// A tensor parameter of at most kMaxRank values.
  Ints getAxes(const char *name);
  /// A tensor parameter of any size.
  Span<const int32_t> getList(const char *name);

  /// For one that may be left out.
  bool has(const char *name) const;

  /// The error for the first that was missing or invalid, if there was one.
  Status getStatus() const;

  /// Also fails if a parameter went unread, since ignoring one would give wrong
  /// numbers in silence.
  Status finish() const;

private:
  template <typename Kind>
  const Kind *find(const char *name);
  void reject(const char *name);

  const Tables<schema::qnn::Parameter> &parameters;
  size_t readCount = 0;
  const char *firstRejected = nullptr;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_PARAMETERS_H
