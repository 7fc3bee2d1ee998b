// Changes one field of any protobuf message, and mends the lengths around it.

#include "test/fuzz/Mutation.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <vector>

namespace precast::fuzz {

namespace {
using Wire = protozero::pbf_wire_type;

struct Field {
  uint32_t tag = 0;
  Wire wire = Wire::length_delimited;
  uint64_t number = 0;
  /// Bytes that parse as a message are its fields instead.
  std::string bytes = {};
  std::vector<Field> fields = {};
  /// The tags that lead to it, which tell what it means.
  uint64_t path = 0;
};
} // namespace

static void parse(Field &parent, int depth) {
  // Names would often parse too.
  if (depth == 0 || std::all_of(parent.bytes.begin(), parent.bytes.end(),
                                [](char each) { return each >= ' '; }))
    return;
  try {
    for (protozero::pbf_reader reader(parent.bytes); reader.next();) {
      Field field{reader.tag(), reader.wire_type()};
      field.path = parent.path * 131 + reader.tag_and_type();
      if (field.wire == Wire::length_delimited)
        field.bytes = reader.get_bytes();
      else
        field.number = field.wire == Wire::varint    ? reader.get_uint64()
                       : field.wire == Wire::fixed32 ? reader.get_fixed32()
                                                     : reader.get_fixed64();
      parse(field, depth - 1);
      parent.fields.push_back(std::move(field));
    }
    parent.bytes.clear();
  } catch (const protozero::exception &) {
    parent.fields.clear();
  }
}

static std::string serialize(const Field &parent) {
  std::string bytes = parent.bytes;
  protozero::pbf_writer writer(bytes);
  for (const Field &field : parent.fields)
    if (field.wire == Wire::length_delimited)
      writer.add_bytes(field.tag, serialize(field));
    else if (field.wire == Wire::varint)
      writer.add_uint64(field.tag, field.number);
    else if (field.wire == Wire::fixed32)
      writer.add_fixed32(field.tag, field.number);
    else
      writer.add_fixed64(field.tag, field.number);
  return bytes;
}

static void collect(Field &parent,
                    std::vector<std::pair<Field *, size_t>> &places) {
  for (size_t index = 0; index < parent.fields.size(); ++index) {
    places.emplace_back(&parent, index);
    collect(parent.fields[index], places);
  }
}

static void changeValue(Field &field, Random &random) {
  // As floats: zero, minus one, the least, 10^30, infinity and NaN.
  constexpr uint32_t kFloats[] = {0,          0xbf800000, 1,
                                  0x7149f2ca, 0x7f800000, 0x7fc00000};
  int64_t number = pickNumber(int64_t(field.number), random);
  uint32_t real = pick(kFloats, random);
  field.number = field.wire == Wire::fixed32 ? real : number;
  if (field.bytes.size() % 8 == 0 && !field.bytes.empty() && random() % 3 != 0)
    std::memcpy(&field.bytes[random() % field.bytes.size() / 8 * 8], &number,
                8);
  else if (field.bytes.size() % 4 == 0 && !field.bytes.empty())
    std::memcpy(&field.bytes[random() % field.bytes.size() / 4 * 4], &real, 4);
}

std::string mutate(std::string_view input, Random &random) {
  Field root;
  root.bytes = input;
  parse(root, /*depth=*/16);
  std::vector<std::pair<Field *, size_t>> places;
  collect(root, places);
  if (places.empty())
    return "";
  auto [parent, index] = pick(places, random);
  Field &field = parent->fields[index];

  // Fields of earlier inputs, so that one model gets another's ops and
  // attributes.
  static std::map<uint64_t, std::vector<Field>> seen;
  std::vector<Field> &alike = seen[field.path];
  constexpr size_t kKept = 300;
  (alike.size() < kKept ? alike.emplace_back() : pick(alike, random)) = field;

  unsigned choice = random() % 10;
  if (choice == 0)
    parent->fields.erase(parent->fields.begin() + index);
  else if (choice == 1)
    parent->fields.push_back(random() % 2 != 0 ? Field(field)
                                               : pick(alike, random));
  else if (choice < 4 || !field.fields.empty() || field.bytes.size() % 4 != 0)
    field = pick(alike, random);
  else
    changeValue(field, random);
  return serialize(root);
}

} // namespace precast::fuzz
