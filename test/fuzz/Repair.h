#ifndef PRECAST_TEST_FUZZ_REPAIR_H
#define PRECAST_TEST_FUZZ_REPAIR_H

#include "runtime/core/Program.h"
#include "runtime/platform/Buffer.h"
#include "runtime/schema/FileLayout.h"
#include "test/fuzz/Fuzz.h"

namespace precast::fuzz {

/// A program's two files, each in memory of just its size.
struct ProgramFiles {
  explicit ProgramFiles(std::string_view input)
      : program(copy(takePart(input))), weights(copy(takePart(input))) {}

  /// Makes the sizes and checksums right, as a forger would.
  void repair() {
    schema::ProgramTrailer trailer;
    schema::WeightsHeader header;
    if (program.size() < sizeof(trailer))
      return;
    trailer.bytes = program.size() - sizeof(trailer);
    trailer.hash = runtime::hashBytes({program.data(), trailer.bytes});
    std::memcpy(program.data() + trailer.bytes, &trailer, sizeof(trailer));

    runtime::Result<uint64_t> hash = runtime::Program::readWeightsHash(program);
    if (!hash.ok() || weights.size() < sizeof(header))
      return;
    std::memcpy(&header, weights.data(), sizeof(header));
    header.bytes = weights.size();
    header.hash = *hash;
    std::memcpy(weights.data(), &header, sizeof(header));
  }

  static runtime::Buffer copy(std::string_view bytes) {
    return std::move(*runtime::Buffer::copy(
        {reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()}));
  }

  runtime::Buffer program, weights;
};

} // namespace precast::fuzz

#endif // PRECAST_TEST_FUZZ_REPAIR_H
