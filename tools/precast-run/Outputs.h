// From the outputs of a method to arrays, and to summaries of them.

#ifndef PRECAST_TOOLS_PRECAST_RUN_OUTPUTS_H
#define PRECAST_TOOLS_PRECAST_RUN_OUTPUTS_H

#include "tools/precast-run/Inputs.h"

namespace precast::run {

/// Gathers the outputs of one run, or of several along a new leading axis.
class OutputCollector {
public:
  OutputCollector(const Method &method, std::optional<int64_t> entryCount)
      : method(method), entryCount(entryCount) {}

  /// Copies the outputs of the next run.
  runtime::Status add(const std::vector<runtime::Value> &outputs);

  const Arrays &getArrays() const { return arrays; }

private:
  runtime::Status startArray(const runtime::Tensor &first);

  Method method;
  std::optional<int64_t> entryCount;
  int64_t entry = 0;
  Arrays arrays;
};

/// Both give the name, type and shape, and the range and mean of the values.
std::string summarizeAsText(const runtime::numpy::Array &array);
std::string summarizeAsJson(const runtime::numpy::Array &array);

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_OUTPUTS_H
