// In place of libFuzzer: gives a fuzzer each file that is named.

#include "test/fuzz/Fuzz.h"

#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

int main(int argc, char **argv) {
  for (int index = 1; index < argc; ++index) {
    std::cerr << argv[index] << '\n';
    std::ifstream file(argv[index], std::ios::binary);
    precast::fuzz::expect(file.is_open(), "the file can be read");
    std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    bytes.shrink_to_fit();
    precast::fuzz::test({bytes.data(), bytes.size()});
  }
}
