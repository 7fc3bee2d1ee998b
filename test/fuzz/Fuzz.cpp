#include "test/fuzz/Fuzz.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace precast::fuzz {

namespace fs = std::filesystem;

std::string getScratchPath(const char *name) {
  static struct Folder {
    Folder() {
      expect(mkdtemp(path.data()) != nullptr, "a temporary folder can be made");
    }
    ~Folder() { fs::remove_all(path); }

    std::string path = fs::temp_directory_path() / "precast-fuzz-XXXXXX";
  } folder;
  return folder.path + "/" + name;
}

std::string writeScratchFile(const char *name, std::string_view contents) {
  std::string path = getScratchPath(name);
  // Some file systems flush a file that is truncated and written again.
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

std::string_view takePart(std::string_view &input) {
  std::string_view part = input.substr(0, input.find(kSeparator));
  input.remove_prefix(std::min(input.size(), part.size() + kSeparator.size()));
  return part;
}

std::string getFrozenPath(const char *name) {
  return std::string(PRECAST_FROZEN "/") + name;
}

void expect(bool condition, const char *what) {
  if (condition)
    return;
  std::fprintf(stderr, "error: expected that %s\n", what);
  std::abort();
}

} // namespace precast::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  precast::fuzz::test({reinterpret_cast<const char *>(data), size});
  return 0;
}
