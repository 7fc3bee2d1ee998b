#include "runtime/extensions/numpy/StoredArray.h"

#include "runtime/core/Sizes.h"
#include "runtime/platform/Mapping.h"

#include <cstdio>

namespace precast::runtime::numpy {

/// Not through a mapping, whose pages would count as the process's memory.
static Status openPlainFile(const char *path, uint64_t size,
                            std::vector<Entry> &entries) {
  std::FILE *opened = std::fopen(path, "rb");
  if (!opened)
    return Status(StatusCode::SystemError, "it cannot be opened");
  std::shared_ptr<std::FILE> file(opened, std::fclose);
  entries.push_back(
      {"", size, [file](uint64_t offset, void *target, size_t count) {
         bool isWhole = fseeko(file.get(), offset, SEEK_SET) == 0 &&
                        std::fread(target, 1, count, file.get()) == count;
         return isWhole ? Status()
                        : Status(StatusCode::InvalidFile, "it is cut short");
       }});
  return {};
}

Result<std::vector<StoredArray>> StoredArray::open(const std::string &path) {
  Result<Mapping> file = Mapping::mapFile(path.c_str());
  if (!file.ok())
    return file.status();
  Span<const uint8_t> bytes = file->getBytes();
  Result<bool> isZipped = isArchive(bytes);
  if (!isZipped.ok())
    return isZipped.status().withContext("{}", path.c_str());
  std::vector<Entry> entries;
  Status status = *isZipped
                      ? openArchive(path.c_str(), entries)
                      : openPlainFile(path.c_str(), bytes.size(), entries);
  std::vector<StoredArray> arrays;
  for (size_t index = 0; status.ok() && index < entries.size(); ++index) {
    arrays.push_back(StoredArray(entries[index]));
    status = arrays.back().readStart();
    if (!status.ok() && *isZipped)
      status = status.withContext("array \"{}\"", entries[index].name.c_str());
  }
  if (!status.ok())
    return status.withContext("{}", path.c_str());
  return arrays;
}

Status StoredArray::readStart() {
  Stream stream = streamFrom(0);
  Result<NpyHeader> parsed = readHeader(stream);
  if (!parsed.ok())
    return parsed.status();
  header = *parsed;
  dataOffset = entry.size - stream.remaining;
  if (!getByteSize(header.type, header.shape))
    return Status(StatusCode::InvalidFile, "the size of shape {} overflows",
                  getShape());
  if (!header.isFortranOrder)
    return {};

  Result<Array> whole = readAll();
  if (!whole.ok())
    return whole.status();
  auto held = std::make_shared<Buffer>(std::move(whole->storage));
  header.isFortranOrder = header.isBigEndian = false;
  dataOffset = 0;
  entry.size = held->size();
  entry.readAt = [held](uint64_t offset, void *target, size_t count) {
    std::memcpy(target, held->data() + offset, count);
    return Status();
  };
  return {};
}

Stream StoredArray::streamFrom(uint64_t offset) const {
  return {entry.size - offset,
          [this, offset](void *target, size_t count) mutable {
            return entry.readAt(std::exchange(offset, offset + count), target,
                                count);
          }};
}

Result<Array> StoredArray::readAll() const {
  Stream stream = streamFrom(dataOffset);
  return readData(entry.name, header, stream);
}

Result<Array> StoredArray::readRows(int64_t first, int64_t count) const {
  NpyHeader rows = header;
  rows.shape.front() = first;
  Stream stream = streamFrom(dataOffset + *getByteSize(rows.type, rows.shape));
  rows.shape.front() = count;
  return readData(entry.name, rows, stream);
}

} // namespace precast::runtime::numpy
