#include "runtime/core/Program.h"

#include "runtime/core/Hash.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "runtime/core/Verifier.h"
#include "runtime/schema/Fields.h"
#include "runtime/schema/FileLayout.h"

#include <cstring>

namespace precast::runtime {
namespace {

using Bytes = Span<const uint8_t>;

/// A FlatBuffer's identifier ends here, and so does the weights' magic.
constexpr size_t kMagicEnd = 8;

bool looksLikeProgram(Bytes bytes) {
  return bytes.size() >= kMagicEnd &&
         schema::ProgramBufferHasIdentifier(bytes.data());
}

bool looksLikeWeights(Bytes bytes) {
  return bytes.size() >= kMagicEnd &&
         std::memcmp(bytes.data(), schema::kWeightsMagic, kMagicEnd) == 0;
}

/// Returns the FlatBuffer that the trailer vouches for.
Result<Bytes> checkEnvelope(Bytes bytes) {
  if (bytes.empty())
    return Status(StatusCode::InvalidFile, "the program file is empty");
  if (looksLikeWeights(bytes))
    return Status(StatusCode::InvalidFile,
                  "this is a weights file, not a Precast program");
  if (!looksLikeProgram(bytes))
    return Status(StatusCode::InvalidFile, "this is not a Precast program");
  if (!isAligned(bytes.data(), kProgramAlignment))
    return Status(StatusCode::InvalidArgument,
                  "the program must be aligned to {} bytes", kProgramAlignment);

  schema::ProgramTrailer trailer = {};
  if (bytes.size() > sizeof(trailer))
    std::memcpy(&trailer, bytes.end() - sizeof(trailer), sizeof(trailer));
  if (trailer.bytes == 0 || trailer.bytes != bytes.size() - sizeof(trailer))
    return Status(StatusCode::InvalidFile,
                  "the program is cut short, or its end is damaged");
  Bytes buffer = bytes.slice(0, bytes.size() - sizeof(trailer));
  if (hashBytes(buffer) != trailer.hash)
    return Status(StatusCode::InvalidFile,
                  "the program is damaged: its checksum does not match");
  if (buffer.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return Status(StatusCode::InvalidFile, "the program is larger than 2 GB");
  return buffer;
}

/// Trusts no other field, since a newer version may have changed them all.
uint32_t readVersion(Bytes buffer) {
  if (!hasStructure(buffer, schema::ProgramIdentifier(),
                    schema::fields::kVersion))
    return 0;
  return schema::GetProgram(buffer.data())->version();
}

Status checkVersion(uint32_t version) {
  if (version > schema::kFormatVersion)
    return Status(StatusCode::Unsupported,
                  "the program has format version {}, but this runtime reads "
                  "up to version {}",
                  version, schema::kFormatVersion);
  return {};
}

Status checkProgram(Bytes bytes) {
  Result<Bytes> buffer = checkEnvelope(bytes);
  if (!buffer.ok())
    return buffer.status();
  uint32_t version = readVersion(*buffer);
  PRECAST_RETURN_IF_ERROR(checkVersion(version));

  if (version == 0 || !hasStructure(*buffer, schema::ProgramIdentifier(),
                                    schema::fields::kProgram))
    return Status(StatusCode::InvalidFile,
                  "the program is malformed: it does not follow the schema");
  return verifyProgram(*schema::GetProgram(bytes.data()));
}

Status checkWeightsHeader(const schema::Program &program, Bytes weights) {
  constexpr StatusCode kWrong = StatusCode::WrongWeights;
  if (!looksLikeWeights(weights))
    return Status(kWrong, weights.empty()
                              ? "the weights file is empty"
                              : "this is not a Precast weights file");
  schema::WeightsHeader header;
  if (weights.size() < sizeof(header))
    return Status(kWrong, "the weights are cut short within their header");
  std::memcpy(&header, weights.data(), sizeof(header));
  if (header.hash != program.weights_hash())
    return Status(kWrong, "these weights belong to a different program");
  if (weights.size() != program.weights_bytes())
    return Status(kWrong, "the weights are {}: expected {} bytes, found {}",
                  weights.size() < program.weights_bytes() ? "cut short"
                                                           : "too long",
                  program.weights_bytes(), weights.size());
  if (header.version != program.version())
    return Status(kWrong,
                  "the weights have format version {}, but the program has {}",
                  header.version, program.version());
  if (header.bytes != weights.size())
    return Status(kWrong, "the weights are damaged in their header");
  if (!isAligned(weights.data(), schema::kTensorAlignment))
    return Status(StatusCode::InvalidArgument,
                  "the weights must be aligned to {} bytes",
                  schema::kTensorAlignment);
  return {};
}

} // namespace

Result<Program> Program::load(Bytes bytes, Bytes weights) {
  PRECAST_RETURN_IF_ERROR(checkProgram(bytes));
  const schema::Program &program = *schema::GetProgram(bytes.data());
  if (program.weights_bytes() == 0)
    return Program(program, {});
  PRECAST_RETURN_IF_ERROR(checkWeightsHeader(program, weights));
  return Program(program, weights);
}

Result<Program> Program::loadLinked(Bytes bytes, Bytes weights) {
  const schema::Program &program = *schema::GetProgram(bytes.data());
  PRECAST_RETURN_IF_ERROR(checkVersion(program.version()));
  // Weights that were left outside the object may be stale or misplaced.
  schema::WeightsHeader header = {};
  if (weights.size() >= sizeof(header))
    std::memcpy(&header, weights.data(), sizeof(header));
  if (weights.size() != program.weights_bytes() ||
      header.hash != program.weights_hash() ||
      !isAligned(weights.data(), schema::kTensorAlignment))
    return Status(StatusCode::WrongWeights,
                  "the weights must be this program's, aligned to {} bytes",
                  schema::kTensorAlignment);
  return Program(program, weights);
}

Result<uint64_t> Program::readWeightsHash(Bytes bytes) {
  PRECAST_RETURN_IF_ERROR(checkProgram(bytes));
  return schema::GetProgram(bytes.data())->weights_hash();
}

Status Program::checkWeightsHash(PartListener listener) const {
  constexpr size_t kStart = sizeof(schema::WeightsHeader);
  if (!weights.empty() &&
      hashBytes(weights.slice(kStart, weights.size() - kStart), listener) !=
          program->weights_hash())
    return Status(StatusCode::WrongWeights,
                  "the weights are damaged: their checksum does not match");
  return {};
}

size_t Program::getMethodCount() const { return program->methods()->size(); }

Method Program::getMethod(size_t index) const {
  return Method(*program->methods()->Get(index));
}

Result<Method> Program::findMethod(std::string_view name) const {
  Result<size_t> index = findByName(*program->methods(), name, "method");
  if (!index.ok())
    return index.status();
  return getMethod(*index);
}

} // namespace precast::runtime
