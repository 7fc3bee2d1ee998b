#include "runtime/extensions/numpy/Archive.h"

#include "runtime/core/Sizes.h"
#include "runtime/extensions/Spelling.h"
#include "runtime/extensions/numpy/NpyHeader.h"

#include <set>

#if PRECAST_USE_LIBZIP
#include <zip.h>
#endif

namespace precast::runtime::numpy {

#if PRECAST_USE_LIBZIP

namespace {

Result<Array> readEntry(zip_t *archive, uint64_t index, uint64_t size,
                        std::string name) {
  std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> file(
      zip_fopen_index(archive, index, 0), zip_fclose);
  if (!file)
    return Status(StatusCode::InvalidFile, "it cannot be unpacked ({})",
                  zip_strerror(archive));
  auto reportDamage = [&] {
    return Status(StatusCode::InvalidFile, "it is damaged ({})",
                  zip_file_strerror(file.get()));
  };
  auto readExactly = [&](void *target, size_t count) {
    bool isWhole = zip_fread(file.get(), target, count) == int64_t(count);
    return isWhole ? Status() : reportDamage();
  };
  Result<Array> array = readArray(std::move(name), {size, readExactly});
  // libzip compares the checksum only when a read reaches the end.
  char beyond;
  if (array.ok() && zip_fread(file.get(), &beyond, 1) != 0)
    return reportDamage();
  return array;
}

/// A folder, or what macOS adds to an archive.
bool isClutter(std::string_view name) {
  return hasExtension(name, "/") || hasExtension(name, ".DS_Store") ||
         name.rfind("__MACOSX/", 0) == 0;
}

/// Before anything is unpacked, since a megabyte can hold a gigabyte.
Status checkUnpackedSize(zip_t *archive) {
  constexpr uint64_t kMaxUnpackedBytes = uint64_t(8) << 30;
  uint64_t left = kMaxUnpackedBytes;
  for (int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive, index, 0, &entry) != 0 ||
        entry.comp_method == ZIP_CM_STORE)
      continue;
    if (entry.size > left)
      return Status(StatusCode::Unsupported,
                    "its decompressed size passes the limit of {} bytes; save "
                    "it without compression, or as several files",
                    kMaxUnpackedBytes);
    left -= entry.size;
  }
  return {};
}

Status reportZipError(zip_t *archive) {
  return Status(StatusCode::SystemError, "{}", zip_strerror(archive));
}

/// libzip reads `preamble` and the data only when the archive is closed.
Status addEntry(zip_t *archive, const Array &array, std::string &preamble) {
  // 1980-01-01, the earliest date of a zip file, so that runs agree.
  constexpr uint16_t kFixedDate = 1 << 5 | 1;

  Result<std::string> formatted = formatNpyPreamble(array.tensor);
  if (!formatted.ok())
    return formatted.status();
  preamble = std::move(*formatted);
  const zip_buffer_fragment_t fragments[] = {
      {reinterpret_cast<uint8_t *>(preamble.data()), preamble.size()},
      {static_cast<uint8_t *>(array.tensor.data), getByteSize(array.tensor)}};
  zip_source_t *source = zip_source_buffer_fragment(archive, fragments, 2, 0);
  if (!source)
    return reportZipError(archive);
  std::string name = array.name + std::string(kNpySuffix);
  int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0)
    zip_source_free(source);
  if (index < 0 ||
      zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) != 0 ||
      zip_file_set_dostime(archive, index, 0, kFixedDate, 0) != 0)
    return reportZipError(archive);
  return {};
}

/// Gives `visit` the name of each array, and its entry.
Status forEachEntry(zip_t *archive,
                    const std::function<Status(const std::string &,
                                               const zip_stat_t &)> &visit) {
  if (!archive)
    return Status(StatusCode::InvalidFile,
                  "the archive is cut short or damaged");
  PRECAST_RETURN_IF_ERROR(checkUnpackedSize(archive));
  std::set<std::string> names;
  for (int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t entry;
    // Otherwise a name with a control character is taken for code page 437.
    if (zip_stat_index(archive, index, ZIP_FL_ENC_RAW, &entry) != 0)
      return Status(StatusCode::InvalidFile, "the archive is damaged ({})",
                    zip_strerror(archive));
    std::string name = entry.name;
    if (isClutter(name))
      continue;
    if (hasExtension(name, kNpySuffix))
      name.resize(name.size() - kNpySuffix.size());
    if (!names.insert(name).second)
      return Status(StatusCode::InvalidFile, "two arrays are named \"{}\"",
                    name.c_str());
    if (Status status = visit(name, entry); !status.ok())
      return status.withContext("array \"{}\"", name.c_str());
  }
  return {};
}

/// A place in an entry.
class Cursor {
public:
  Cursor(std::shared_ptr<zip_t> archive, const zip_stat_t &entry)
      : archive(std::move(archive)), index(entry.index),
        isStored(entry.comp_method == ZIP_CM_STORE) {}

  Status checkSum(uint64_t size) {
    char beyond;
    bool isSound =
        restart() && skipTo(size) && zip_fread(file.get(), &beyond, 1) == 0;
    Status status = isSound ? Status() : reportDamage();
    file.reset();
    return status;
  }

  Status readAt(uint64_t offset, void *target, size_t count) {
    if ((!file || offset < position) && !restart())
      return reportDamage();
    if (isStored && offset != position &&
        zip_fseek(file.get(), offset, SEEK_SET) == 0)
      position = offset;
    return skipTo(offset) && read(target, count) ? Status() : reportDamage();
  }

private:
  bool restart() {
    position = 0;
    file.reset(zip_fopen_index(archive.get(), index, 0));
    return file != nullptr;
  }

  bool read(void *target, size_t count) {
    position += count;
    return zip_fread(file.get(), target, count) == int64_t(count);
  }

  bool skipTo(uint64_t offset) {
    char ignored[1 << 14];
    while (position < offset)
      if (!read(ignored,
                std::min<uint64_t>(sizeof(ignored), offset - position)))
        return false;
    return true;
  }

  Status reportDamage() const {
    return Status(StatusCode::InvalidFile, "it is damaged ({})",
                  file ? zip_file_strerror(file.get())
                       : zip_strerror(archive.get()));
  }

  std::shared_ptr<zip_t> archive;
  uint64_t index;
  bool isStored;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> file{nullptr, zip_fclose};
  uint64_t position = 0;
};

} // namespace

Status openArchive(const char *path, std::vector<Entry> &entries) {
  std::shared_ptr<zip_t> archive(zip_open(path, ZIP_RDONLY, nullptr),
                                 zip_discard);
  return forEachEntry(archive.get(), [&](const std::string &name,
                                         const zip_stat_t &entry) {
    auto cursor = std::make_shared<Cursor>(archive, entry);
    entries.push_back({name, entry.size,
                       [cursor](uint64_t offset, void *target, size_t count) {
                         return cursor->readAt(offset, target, count);
                       }});
    return cursor->checkSum(entry.size);
  });
}

Status readArchive(Span<const uint8_t> bytes, std::vector<Array> &arrays) {
  zip_source_t *source =
      zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  std::unique_ptr<zip_t, void (*)(zip_t *)> archive(
      source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr,
      zip_discard);
  if (!archive)
    zip_source_free(source);
  return forEachEntry(
      archive.get(), [&](const std::string &name, const zip_stat_t &entry) {
        Result<Array> array =
            readEntry(archive.get(), entry.index, entry.size, name);
        if (array.ok())
          arrays.push_back(std::move(*array));
        return array.status();
      });
}

Status writeArchive(const char *path, Span<const Array> arrays) {
  std::vector<std::string> preambles(arrays.size());
  zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  if (!archive)
    return Status(StatusCode::SystemError, "the archive cannot be created");
  Status status;
  for (size_t index = 0; status.ok() && index < arrays.size(); ++index) {
    status = addEntry(archive, arrays[index], preambles[index]);
    if (!status.ok())
      status = status.withContext("array \"{}\"", arrays[index].name.c_str());
  }
  if (status.ok() && zip_close(archive) != 0)
    status = reportZipError(archive);
  if (!status.ok())
    zip_discard(archive);
  return status;
}

#else

static Status refuse() {
  return Status(
      StatusCode::Unsupported,
      "this build has no libzip, and so no .npz; use .npy or .params");
}

Status readArchive(Span<const uint8_t>, std::vector<Array> &) {
  return refuse();
}

Status openArchive(const char *, std::vector<Entry> &) { return refuse(); }

Status writeArchive(const char *, Span<const Array>) { return refuse(); }

#endif

} // namespace precast::runtime::numpy
