// A .pt2 archive, through the whole compiler. So that an entry can change its
// size, the input may also be the name and the contents of each in turn.

#include "test/fuzz/Compiling.h"

#include <zip.h>

namespace precast::fuzz {

static std::string writeArchive(std::string_view input) {
  std::string path = writeScratchFile("model.pt2", "");
  zip_t *archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  expect(archive != nullptr, "an archive can be made");
  while (!input.empty()) {
    std::string name(takePart(input));
    std::string_view contents = takePart(input);
    zip_source_t *source =
        zip_source_buffer(archive, contents.data(), contents.size(), 0);
    if (int64_t index = zip_file_add(archive, name.c_str(), source, 0);
        index >= 0)
      zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
    else
      zip_source_free(source);
  }
  if (zip_close(archive) != 0)
    zip_discard(archive);
  return path;
}

void test(std::string_view input) {
  compile(getOptions(input.substr(0, 2) == "PK"
                         ? writeScratchFile("model.pt2", input)
                         : writeArchive(input)));
}

} // namespace precast::fuzz
