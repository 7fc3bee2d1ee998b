#include "runtime/extensions/numpy/NpyHeader.h"

#include <charconv>

namespace precast::runtime::numpy {
namespace {

/// Such as "f4", or empty for a type that NumPy lacks.
std::string getTypeCode(ElementType type) {
  const ElementTypeInfo &info = getInfo(type);
  if (info.kind == ElementKind::BFloat || info.bits < 8)
    return {};
  char letter = info.kind == ElementKind::Bool ? 'b' : info.name[0];
  return letter + std::to_string(info.bits / 8);
}

Status parseType(std::string_view description, NpyHeader &header) {
  std::string_view code = description;
  header.isBigEndian = code.substr(0, 1) == ">";
  if (code.find_first_of("<>|=") == 0)
    code.remove_prefix(1);
  if (code.substr(0, 1) == "O")
    return Status(StatusCode::Unsupported,
                  "it holds pickled Python objects; save a numeric array");
  for (size_t index = 0; !code.empty() && index < kElementTypeCount; ++index) {
    header.type = static_cast<ElementType>(index);
    if (code == getTypeCode(header.type))
      return {};
  }
  return Status(StatusCode::Unsupported,
                "its type \"{}\" is not a bool, an integer or a float",
                description);
}

/// The few Python literals that a header uses.
class Scanner {
public:
  explicit Scanner(std::string_view text) : rest(text) {}

  bool consume(std::string_view token) {
    skipSpace();
    if (rest.substr(0, token.size()) != token)
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  std::optional<std::string_view> scanString() {
    for (std::string_view quote : {"'", "\""}) {
      if (!consume(quote))
        continue;
      std::string_view text = rest.substr(0, rest.find(quote));
      rest.remove_prefix(text.size());
      return consume(quote) ? std::optional(text) : std::nullopt;
    }
    return std::nullopt;
  }

  std::optional<bool> scanBool() {
    if (consume("True"))
      return true;
    return consume("False") ? std::optional(false) : std::nullopt;
  }

  std::optional<std::vector<int64_t>> scanShape() {
    if (!consume("("))
      return std::nullopt;
    std::vector<int64_t> shape;
    while (!consume(")")) {
      int64_t extent = 0;
      const char *first = rest.data();
      auto [end, error] = std::from_chars(first, first + rest.size(), extent);
      if (error != std::errc() || extent < 0)
        return std::nullopt;
      rest.remove_prefix(end - first);
      shape.push_back(extent);
      // Python 2 marked its long integers.
      consume("L");
      consume(",");
    }
    return shape;
  }

private:
  void skipSpace() {
    rest.remove_prefix(
        std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  }

  std::string_view rest;
};

} // namespace

Result<NpyHeader> parseNpyHeader(std::string_view dictionary) {
  Status malformed(StatusCode::InvalidFile, "its .npy header is malformed");
  std::optional<std::string_view> type;
  std::optional<bool> isFortranOrder;
  std::optional<std::vector<int64_t>> shape;

  Scanner scanner(dictionary);
  if (!scanner.consume("{"))
    return malformed;
  while (!scanner.consume("}")) {
    std::optional<std::string_view> key = scanner.scanString();
    if (!scanner.consume(":"))
      return malformed;
    if (key == "descr" && scanner.consume("["))
      return Status(StatusCode::Unsupported,
                    "it has a structured type; save each field as an array");
    if (key == "descr")
      type = scanner.scanString();
    else if (key == "fortran_order")
      isFortranOrder = scanner.scanBool();
    else if (key == "shape")
      shape = scanner.scanShape();
    else
      return malformed;
    scanner.consume(",");
  }
  if (!type || !isFortranOrder || !shape)
    return malformed;

  NpyHeader header;
  header.isFortranOrder = *isFortranOrder;
  header.shape = std::move(*shape);
  PRECAST_RETURN_IF_ERROR(parseType(*type, header));
  return header;
}

Result<std::string> formatNpyPreamble(const Tensor &tensor) {
  constexpr size_t kDataAlignment = 64;
  constexpr size_t kFixedBytes = kNpyMagic.size() + 4;

  std::string code = getTypeCode(tensor.type);
  if (code.empty())
    return Status(StatusCode::Unsupported, "NumPy has no type {}",
                  getInfo(tensor.type).name);
  std::string text = "{'descr': '";
  text += getInfo(tensor.type).bits == 8 ? '|' : '<';
  text += code + "', 'fortran_order': False, 'shape': (";
  for (uint32_t axis = 0; axis < tensor.rank; ++axis)
    text += (axis == 0 ? "" : ", ") + std::to_string(tensor.extents[axis]);
  text += tensor.rank == 1 ? ",), }" : "), }";
  while ((kFixedBytes + text.size() + 1) % kDataAlignment != 0)
    text += ' ';
  text += '\n';

  std::string preamble(kNpyMagic);
  preamble += {1, 0, static_cast<char>(text.size() & 0xff),
               static_cast<char>(text.size() >> 8)};
  return preamble + text;
}

} // namespace precast::runtime::numpy
