// The bytes around the program's FlatBuffer and the weights' tensors. All
// fields are little-endian, and all hashes are XXH64 with seed 0.

#ifndef PRECAST_RUNTIME_SCHEMA_FILELAYOUT_H
#define PRECAST_RUNTIME_SCHEMA_FILELAYOUT_H

#include <cstddef>
#include <cstdint>

namespace precast::schema {

constexpr uint32_t kFormatVersion = 1;

/// Constants, arena tensors and scratch start at multiples of this. Inputs and
/// outputs need only the alignment of their element type.
constexpr size_t kTensorAlignment = 64;

/// Ends a program file, which therefore still reads as a plain FlatBuffer.
struct ProgramTrailer {
  /// The size and the hash of everything before the trailer.
  uint64_t bytes;
  uint64_t hash;
};

constexpr char kWeightsMagic[8] = {'P', 'C', 'S', 'T', 'W', 'G', 'T', 'S'};

/// Starts a weights file.
struct WeightsHeader {
  char magic[8];
  uint32_t version;
  uint32_t reserved;
  /// The size of the whole file.
  uint64_t bytes;
  /// The hash of everything after the header.
  uint64_t hash;
  uint64_t padding[4];
};

static_assert(sizeof(WeightsHeader) == kTensorAlignment);

} // namespace precast::schema

#endif // PRECAST_RUNTIME_SCHEMA_FILELAYOUT_H
