#ifndef PRECAST_TOOLS_PRECAST_RUN_DUMP_H
#define PRECAST_TOOLS_PRECAST_RUN_DUMP_H

#include "runtime/backends/qnn/TensorDump.h"
#include "tools/precast-run/Inputs.h"

#include <map>

namespace precast::run {

/// Collects tensors of simulated qnn graphs, with fixed-point ones as their
/// real values. Each is keyed by its name, or by "graph:name" if another graph
/// has taken that.
class Dump final : public runtime::qnn::TensorDump {
public:
  /// In a pattern `*` is any text and `?` any character. None selects all.
  explicit Dump(const std::vector<std::string> &patterns);

  bool selects(std::string_view name) override;
  runtime::Status receive(std::string_view graph, std::string_view name,
                          const runtime::Tensor &tensor) override;

  /// Once the program is loaded: whether each pattern has selected something.
  runtime::Status checkPatterns() const;

  /// What the last run of each graph wrote.
  const Arrays &getArrays() const { return arrays; }

private:
  struct Pattern {
    std::string text;
    bool hasMatched = false;
  };

  struct Entry {
    std::string graph;
    size_t index;
  };

  std::vector<Pattern> patterns;
  std::map<std::string, Entry> entries;
  Arrays arrays;
};

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_DUMP_H
