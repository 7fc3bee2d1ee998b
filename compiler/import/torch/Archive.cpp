#include "compiler/import/torch/Archive.h"

#include "compiler/support/Json.h"

// The offsets of fields are those of PKWARE's APPNOTE.TXT, section 4.3.

namespace mlir::precast::torch {

static constexpr StringLiteral kEndMagic = "PK\5\6";
static constexpr StringLiteral kEnd64LocatorMagic = "PK\6\7";
static constexpr StringLiteral kDirectoryMagic = "PK\1\2";
static constexpr StringLiteral kHeaderMagic = "PK\3\4";

/// A little-endian field. What lies beyond the end reads as zeros.
static uint64_t readField(StringRef record, size_t offset, size_t size) {
  uint64_t value = 0;
  for (uint8_t byte : llvm::reverse(record.substr(offset, size)))
    value = value << 8 | byte;
  return value;
}

/// The 64-bit values of an entry's fields that are too large for 32 bits.
static StringRef findZip64Values(StringRef extras) {
  while (!extras.empty() && readField(extras, 0, 2) != 1)
    extras = extras.substr(4 + readField(extras, 2, 2));
  return extras.substr(4);
}

FailureOr<Archive> Archive::open(const MappedFile &file,
                                 ErrorEmitter emitError) {
  StringRef bytes = file.getBytes();
  StringRef tail = bytes.take_back(1 << 17);
  size_t end = tail.rfind(kEndMagic);
  if (end == StringRef::npos)
    return emitError() << "the archive is cut short";
  uint64_t count = readField(tail, end + 10, 2);
  uint64_t start = readField(tail, end + 16, 4);
  if (end >= 20 && tail.substr(end - 20).starts_with(kEnd64LocatorMagic)) {
    StringRef end64 = bytes.substr(readField(tail, end - 12, 8));
    count = readField(end64, 32, 8);
    start = readField(end64, 48, 8);
  }

  Archive archive(file);
  for (StringRef record = bytes.substr(start); count > 0; --count) {
    if (!record.starts_with(kDirectoryMagic))
      return emitError() << "the archive's directory is damaged";
    size_t nameSize = readField(record, 28, 2);
    size_t extrasSize = readField(record, 30, 2);
    StringRef wide = findZip64Values(record.substr(46 + nameSize, extrasSize));
    auto readWide = [&](size_t offset) {
      uint64_t value = readField(record, offset, 4);
      if (value != UINT32_MAX)
        return value;
      return readField(std::exchange(wide, wide.substr(8)), 0, 8);
    };
    uint64_t size = readWide(24);
    // The compressed size, whose wide form comes in between.
    readWide(20);
    archive.entries[record.substr(46, nameSize).split('/').second] = {
        readWide(42), size, readField(record, 10, 2) != 0};
    record =
        record.substr(46 + nameSize + extrasSize + readField(record, 32, 2));
  }
  return archive;
}

FailureOr<StringRef> Archive::read(StringRef name,
                                   ErrorEmitter emitError) const {
  auto found = entries.find(name);
  if (found == entries.end())
    return emitError() << "the archive has no \"" << name << '"';
  const Entry &entry = found->second;
  if (entry.isCompressed)
    return emitError() << '"' << name << "\" is compressed; use the archive as "
                       << "torch.export.save wrote it";
  StringRef header = file.getBytes().substr(entry.headerOffset);
  StringRef data = header.substr(
      30 + readField(header, 26, 2) + readField(header, 28, 2), entry.size);
  if (!header.starts_with(kHeaderMagic) || data.size() != entry.size)
    return emitError() << '"' << name << "\" is damaged";
  return data;
}

FailureOr<llvm::json::Value> Archive::readJson(StringRef name,
                                               ErrorEmitter emitError) const {
  FailureOr<StringRef> text = read(name, emitError);
  if (failed(text))
    return failure();
  llvm::Expected<llvm::json::Value> value = parseJson(*text);
  if (!value)
    return emitError() << '"' << name << "\" is damaged: "
                       << llvm::toString(value.takeError());
  return std::move(*value);
}

} // namespace mlir::precast::torch
