#include "runtime/core/Structure.h"

#include <cstring>

namespace precast::runtime {
namespace {

/// The size of an offset, of a vector's length and of the identifier.
constexpr uint32_t kWord = 4;

constexpr Field kNoFields[] = {{}};
constexpr Field kUnknownMember = Field::table(kNoFields);

/// Places are counted from the start of the buffer.
class Walk {
public:
  Walk(const uint8_t *data, uint32_t size)
      : data(data), size(size), budget(size) {}

  /// Checks what the offset at `place` leads to.
  bool checkObject(uint32_t place, Field::Kind kind, const Field &field);

private:
  template <typename T>
  T read(uint32_t place) const {
    T value;
    std::memcpy(&value, data + place, sizeof(value));
    return value;
  }

  bool holds(uint32_t place, uint32_t count, uint32_t each) const {
    return place % (each < 8 ? each : 8) == 0 && place <= size &&
           count <= (size - place) / each;
  }

  bool checkTable(uint32_t table, const Field *fields);

  const uint8_t *data;
  uint32_t size;
  /// Objects may be shared, so a small file could otherwise take for ever.
  uint32_t budget;
};

bool Walk::checkObject(uint32_t place, Field::Kind kind, const Field &field) {
  if (budget-- == 0 || !holds(place, 1, kWord))
    return false;
  auto offset = read<uint32_t>(place);
  if (offset == 0 || offset >= size || !holds(place + offset, 1, kWord))
    return false;
  place += offset;
  if (kind == Field::Table)
    return checkTable(place, field.fields);

  auto count = read<uint32_t>(place);
  place += kWord;
  if (kind == Field::String)
    return count < size - place && data[place + count] == 0;
  // Builders do not align an empty vector for its elements.
  if (kind == Field::Vector)
    return count == 0 || holds(place, count, field.size);
  Field::Kind element = kind == Field::Strings ? Field::String : Field::Table;
  for (; count > 0; --count, place += kWord)
    if (!checkObject(place, element, field))
      return false;
  return true;
}

bool Walk::checkTable(uint32_t table, const Field *fields) {
  // A negative distance wraps around to the right place.
  uint32_t vtable = table - read<uint32_t>(table);
  if (!holds(vtable, 1, 2))
    return false;
  uint32_t vtableBytes = read<uint16_t>(vtable);
  if (vtableBytes % 2 != 0 || !holds(vtable, vtableBytes, 1))
    return false;

  uint32_t previousByte = 0;
  // The first two slots hold the sizes of the vtable and of the table.
  for (uint32_t slot = 4; fields->kind != Field::End; ++fields, slot += 2) {
    uint32_t offset = slot < vtableBytes ? read<uint16_t>(vtable + slot) : 0;
    uint32_t place = table + offset;
    uint32_t member = std::exchange(previousByte, 0) - 1;
    if (offset == 0) {
      if (fields->isRequired)
        return false;
    } else if (fields->kind == Field::Scalar) {
      if (!holds(place, 1, fields->size))
        return false;
      previousByte = data[place];
    } else {
      const Field &field = fields->kind != Field::Union ? *fields
                           : member < fields->size      ? fields->fields[member]
                                                        : kUnknownMember;
      if (!checkObject(place, field.kind, field))
        return false;
    }
  }
  return true;
}

} // namespace

bool hasStructure(Span<const uint8_t> buffer, const char *identifier,
                  const Field *root) {
  return buffer.size() >= 2 * kWord && buffer.size() < INT32_MAX &&
         std::memcmp(buffer.data() + kWord, identifier, kWord) == 0 &&
         Walk(buffer.data(), buffer.size())
             .checkObject(0, Field::Table, Field::table(root));
}

} // namespace precast::runtime
