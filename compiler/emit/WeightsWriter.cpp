#include "compiler/emit/WeightsWriter.h"

#include "runtime/schema/FileLayout.h"

#include <xxhash.h>

namespace mlir::precast {

namespace schema = ::precast::schema;

WeightsWriter::WeightsWriter(llvm::raw_pwrite_stream &stream)
    : stream(stream), hasher(XXH64_createState()),
      size(sizeof(schema::WeightsHeader)) {
  XXH64_reset(hasher, /*seed=*/0);
  stream.write_zeros(size);
}

WeightsWriter::~WeightsWriter() { XXH64_freeState(hasher); }

void WeightsWriter::append(ArrayRef<char> bytes) {
  stream.write(bytes.data(), bytes.size());
  XXH64_update(hasher, bytes.data(), bytes.size());
  size += bytes.size();
}

FailureOr<uint64_t> WeightsWriter::add(Attribute constant, Location loc) {
  FailureOr<graph::ConstantData> data = graph::evaluate(constant, loc);
  if (failed(data))
    return failure();
  ArrayRef<char> bytes = data->getBytes();
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  auto [entry, isNew] =
      offsets.try_emplace({bytes.size(), hash.low64, hash.high64},
                          llvm::alignTo(size, schema::kTensorAlignment));
  if (isNew) {
    static constexpr char zeros[schema::kTensorAlignment] = {};
    append({zeros, entry->second - size});
    append(bytes);
  }
  return entry->second;
}

uint64_t WeightsWriter::getHash() const { return XXH64_digest(hasher); }

void WeightsWriter::finish() {
  schema::WeightsHeader header = {};
  llvm::copy(schema::kWeightsMagic, header.magic);
  header.version = schema::kFormatVersion;
  header.bytes = size;
  header.hash = getHash();
  stream.pwrite(reinterpret_cast<const char *>(&header), sizeof(header), 0);
}

} // namespace mlir::precast
