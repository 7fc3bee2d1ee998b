#include "runtime/backends/qnn/sim/NameIndex.h"

#include <functional>

namespace precast::runtime::qnn {

NameIndex::Slot &NameIndex::findSlot(std::string_view name) const {
  size_t index = std::hash<std::string_view>()(name) % slots.size();
  while (!slots[index].name.empty() && slots[index].name != name)
    index = (index + 1) % slots.size();
  return slots[index];
}

std::optional<uint32_t> NameIndex::find(std::string_view name) const {
  if (count == 0 || findSlot(name).name.empty())
    return std::nullopt;
  return findSlot(name).number;
}

void NameIndex::clear() {
  std::fill(slots.begin(), slots.end(), Slot());
  count = 0;
}

Status NameIndex::add(std::string_view name, uint32_t number) {
  if (2 * (count + 1) > slots.size()) {
    NameIndex larger;
    while (larger.slots.size() < 8 * (count + 1))
      PRECAST_RETURN_IF_ERROR(larger.slots.append({}));
    for (const Slot &slot : slots)
      if (!slot.name.empty())
        larger.findSlot(slot.name) = slot;
    slots = std::move(larger.slots);
  }
  findSlot(name) = {name, number};
  ++count;
  return {};
}

} // namespace precast::runtime::qnn
