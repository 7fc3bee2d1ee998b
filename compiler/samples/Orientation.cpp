// EXIF data is a TIFF file, whose first directory may have the orientation.

#include "compiler/samples/Orientation.h"

namespace mlir::precast::samples {

using llvm::StringRef;

/// 0 if it is not all there.
static uint64_t readNumber(StringRef bytes, uint64_t offset, size_t size,
                           bool isBigEndian = true) {
  StringRef digits = bytes.substr(offset, size);
  uint64_t value = 0;
  for (size_t index = 0; digits.size() == size && index < size; ++index)
    value =
        value << 8 | uint8_t(digits[isBigEndian ? index : size - 1 - index]);
  return value;
}

/// A segment is a marker, and then a length that counts itself.
static StringRef findInJpeg(StringRef file) {
  constexpr uint64_t kFill = 0xffff, kApp1 = 0xffe1, kStartOfScan = 0xffda;
  constexpr auto kTitle = llvm::StringLiteral::withInnerNUL("Exif\0\0");
  for (StringRef rest = file.substr(2); rest.starts_with("\xff");) {
    uint64_t marker = readNumber(rest, 0, 2), length = readNumber(rest, 2, 2);
    if (marker == kStartOfScan)
      break;
    if (StringRef data = rest.slice(4, 2 + length);
        marker == kApp1 && data.consume_front(kTitle))
      return data;
    rest = rest.substr(marker == kFill ? 1 : 2 + length);
  }
  return "";
}

/// A chunk is a length, a type, the data and a checksum.
static StringRef findInPng(StringRef file) {
  for (StringRef rest = file.substr(8); !rest.empty();
       rest = rest.substr(12 + readNumber(rest, 0, 4)))
    if (rest.substr(4, 4) == "eXIf")
      return rest.substr(8, readNumber(rest, 0, 4));
  return "";
}

Orientation Orientation::read(StringRef file) {
  constexpr uint64_t kTag = 0x112, kEntryBytes = 12;
  constexpr Orientation kByValue[] = {{},
                                      {},
                                      {true, false, false},
                                      {true, true, false},
                                      {false, true, false},
                                      {false, false, true},
                                      {false, true, true},
                                      {true, true, true},
                                      {true, false, true}};
  StringRef tiff =
      file.starts_with("\xff\xd8") ? findInJpeg(file) : findInPng(file);
  auto readField = [&](uint64_t offset, size_t size) {
    return readNumber(tiff, offset, size, tiff.starts_with("MM"));
  };
  uint64_t directory = readField(4, 4);
  for (uint64_t index = 0; index < readField(directory, 2); ++index) {
    uint64_t entry = directory + 2 + index * kEntryBytes;
    if (uint64_t value = readField(entry + 8, 2);
        readField(entry, 2) == kTag && value < std::size(kByValue))
      return kByValue[value];
  }
  return {};
}

} // namespace mlir::precast::samples
