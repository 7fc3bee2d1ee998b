#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_NAMEINDEX_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_NAMEINDEX_H

#include "runtime/backends/qnn/sim/List.h"

namespace precast::runtime::qnn {

/// A set of names, which must outlive it. Each stands for a number.
class NameIndex {
public:
  std::optional<uint32_t> find(std::string_view name) const;
  /// `name` is not empty, and not yet in the set.
  Status add(std::string_view name, uint32_t number);
  /// Keeps its memory.
  void clear();

private:
  struct Slot {
    std::string_view name;
    uint32_t number = 0;
  };

  /// The one that has this name, or the empty one that would.
  Slot &findSlot(std::string_view name) const;

  /// A hash table that is at most half full.
  List<Slot> slots;
  size_t count = 0;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_NAMEINDEX_H
