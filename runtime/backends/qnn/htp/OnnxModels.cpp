#include "runtime/backends/qnn/htp/OnnxModels.h"

#include <vector>

namespace precast::runtime::qnn {

namespace {

// The numbers of fields in onnx.proto.
constexpr uint8_t kModelIrVersion = 1, kModelGraph = 7, kModelOpset = 8;
constexpr uint8_t kOpsetVersion = 2;
constexpr uint8_t kGraphNode = 1, kGraphName = 2, kGraphInput = 11,
                  kGraphOutput = 12;
constexpr uint8_t kNodeInput = 1, kNodeOutput = 2, kNodeOpType = 4,
                  kNodeAttribute = 5;
constexpr uint8_t kAttributeName = 1, kAttributeText = 4;
constexpr uint8_t kValueName = 1, kValueType = 2, kTypeTensor = 1;
constexpr uint8_t kTensorElementType = 1, kTensorShape = 2;
constexpr uint8_t kShapeDimension = 1, kDimensionValue = 1;

enum WireType : uint8_t { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 };

uint64_t takeVarint(std::string_view &rest) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    auto byte = static_cast<uint8_t>(rest.front());
    rest.remove_prefix(1);
    value |= uint64_t(byte & 0x7f) << shift;
    if (byte < 0x80)
      break;
  }
  return value;
}

/// The messages or strings that one field holds.
std::vector<std::string_view> findFields(std::string_view message,
                                         uint8_t field) {
  std::vector<std::string_view> found;
  while (!message.empty()) {
    uint64_t tag = takeVarint(message);
    uint64_t type = tag % 8;
    uint64_t size = type == Fixed64   ? 8
                    : type == Fixed32 ? 4
                                      : takeVarint(message);
    if (type == Varint)
      continue;
    if (size > message.size())
      break;
    if (type == Delimited && tag / 8 == field)
      found.push_back(message.substr(0, size));
    message.remove_prefix(size);
  }
  return found;
}

std::string_view findField(std::string_view message, uint8_t field) {
  std::vector<std::string_view> found = findFields(message, field);
  return found.empty() ? std::string_view() : found.back();
}

// These two write one byte for a value or a length, which is below 128.
std::string writeNumber(uint8_t field, char value) {
  return {static_cast<char>(field * 8 + Varint), value};
}

std::string writeBytes(uint8_t field, const std::string &bytes) {
  return std::string{static_cast<char>(field * 8 + Delimited),
                     static_cast<char>(bytes.size())} +
         bytes;
}

std::string writeFloatValue(const char *name, const std::string &dimensions) {
  constexpr char kFloat = 1;
  std::string tensor = writeNumber(kTensorElementType, kFloat) +
                       writeBytes(kTensorShape, dimensions);
  return writeBytes(kValueName, name) +
         writeBytes(kValueType, writeBytes(kTypeTensor, tensor));
}

} // namespace

Result<std::string> readSdkVersion(Span<const uint8_t> model) {
  std::string_view bytes(reinterpret_cast<const char *>(model.data()),
                         model.size());
  std::vector<std::string_view> nodes =
      findFields(findField(bytes, kModelGraph), kGraphNode);
  if (nodes.size() != 1 || findField(nodes[0], kNodeOpType) != "EPContext")
    return Status(StatusCode::Unsupported,
                  "expected one EPContext node, found {} nodes", nodes.size());
  for (std::string_view attribute : findFields(nodes[0], kNodeAttribute))
    if (findField(attribute, kAttributeName) == "ep_sdk_version")
      return std::string(findField(attribute, kAttributeText));
  return Status(StatusCode::Unsupported, "the EPContext node names no SDK");
}

std::string writeProbeModel() {
  std::string two =
      writeBytes(kShapeDimension, writeNumber(kDimensionValue, 2));
  std::string node = writeBytes(kNodeInput, "x") +
                     writeBytes(kNodeOutput, "y") +
                     writeBytes(kNodeOpType, "Det");
  std::string graph = writeBytes(kGraphNode, node) +
                      writeBytes(kGraphName, "probe") +
                      writeBytes(kGraphInput, writeFloatValue("x", two + two)) +
                      writeBytes(kGraphOutput, writeFloatValue("y", ""));
  return writeNumber(kModelIrVersion, 8) + writeBytes(kModelGraph, graph) +
         writeBytes(kModelOpset, writeNumber(kOpsetVersion, 17));
}

} // namespace precast::runtime::qnn
