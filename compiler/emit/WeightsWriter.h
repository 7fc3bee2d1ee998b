#ifndef PRECAST_COMPILER_EMIT_WEIGHTSWRITER_H
#define PRECAST_COMPILER_EMIT_WEIGHTSWRITER_H

#include "dialects/graph/Constants.h"

struct XXH64_state_s;

namespace mlir::precast {

/// Streams constants into a weights file. Each is evaluated when it is added
/// and freed at once, and equal contents are stored once.
class WeightsWriter {
public:
  explicit WeightsWriter(llvm::raw_pwrite_stream &stream);
  WeightsWriter(const WeightsWriter &) = delete;
  ~WeightsWriter();

  /// Returns the constant's offset in the file.
  FailureOr<uint64_t> add(Attribute constant, Location loc);

  /// Fills in the header. Nothing may be added afterwards.
  void finish();

  uint64_t getSize() const { return size; }
  uint64_t getHash() const;

private:
  void append(ArrayRef<char> bytes);

  llvm::raw_pwrite_stream &stream;
  XXH64_state_s *hasher;
  uint64_t size;
  /// By size and 128-bit hash.
  DenseMap<std::tuple<uint64_t, uint64_t, uint64_t>, uint64_t> offsets;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_WEIGHTSWRITER_H
