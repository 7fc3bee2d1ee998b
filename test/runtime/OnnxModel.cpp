#include "test/runtime/OnnxModel.h"

namespace precast::test {

static std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7)
    bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

static std::string field(uint64_t number, uint64_t value) {
  return varint(number * 8) + varint(value);
}

static std::string field(uint64_t number, const std::string &bytes) {
  return varint(number * 8 + 2) + varint(bytes.size()) + bytes;
}

static std::string describe(const std::string &name, OnnxType type,
                            const std::vector<int64_t> &shape) {
  std::string extents;
  for (int64_t extent : shape)
    extents += field(1, field(1, extent));
  return field(1, name) +
         field(2, field(1, field(1, uint64_t(type)) + field(2, extents)));
}

void OnnxModel::addInput(const std::string &name, OnnxType type,
                         const std::vector<int64_t> &shape) {
  graph += field(11, describe(name, type, shape));
}

void OnnxModel::addOutput(const std::string &name, OnnxType type,
                          const std::vector<int64_t> &shape) {
  graph += field(12, describe(name, type, shape));
}

void OnnxModel::addScalar(const std::string &name, OnnxType type,
                          const Bytes &bytes) {
  graph += field(5, field(2, uint64_t(type)) + field(8, name) +
                        field(9, std::string(bytes.begin(), bytes.end())));
}

void OnnxModel::addNode(const std::string &op, const Names &inputs,
                        const std::string &output, const std::string &attribute,
                        uint64_t value) {
  constexpr uint64_t kInt = 2;
  std::string node =
      field(2, output) + field(3, output + "_node") + field(4, op);
  for (const std::string &input : inputs)
    node += field(1, input);
  if (!attribute.empty())
    node += field(5, field(1, attribute) + field(3, value) + field(20, kInt));
  graph += field(1, node);
}

Bytes OnnxModel::serialize() const {
  std::string model = field(1, 10) + field(7, graph + field(2, "test")) +
                      field(8, field(2, 21));
  return {model.begin(), model.end()};
}

} // namespace precast::test
