#include "runtime/extensions/LoadedProgram.h"

#include "runtime/core/Sizes.h"
#include "runtime/extensions/Spelling.h"
#include "runtime/schema/program_generated.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace precast::runtime {

/// Any other extension stays, so that "net.fp32" and "net.int8" do not clash.
static std::string_view getStem(std::string_view path) {
  constexpr std::string_view kExtension = ".precast";
  size_t nameLength = path.size() - (path.rfind('/') + 1);
  if (nameLength > kExtension.size() && hasExtension(path, kExtension))
    path.remove_suffix(kExtension.size());
  return path;
}

static std::array<char, 32> getHashedExtension(uint64_t hash) {
  std::array<char, 32> extension;
  std::snprintf(extension.data(), extension.size(), ".%016" PRIx64 ".weights",
                hash);
  return extension;
}

std::string getWeightsPath(const std::string &programPath) {
  return std::string(getStem(programPath)) + ".weights";
}

std::string getHashedWeightsPath(const std::string &programPath,
                                 uint64_t hash) {
  return std::string(getStem(programPath)) + getHashedExtension(hash).data();
}

/// As a C string. A std::string could not report a failure to allocate.
static Result<Buffer> join(std::string_view head, std::string_view tail) {
  Result<Buffer> text = Buffer::allocate(head.size() + tail.size() + 1);
  if (text.ok())
    *std::copy(tail.begin(), tail.end(),
               std::copy(head.begin(), head.end(), text->data())) = 0;
  return text;
}

static const char *getText(const Buffer &text) {
  return reinterpret_cast<const char *>(text.data());
}

/// Its code would be called where it lies, which a file or a copy does not
/// allow.
static Status refuseIfLinked(const Program &program) {
  if (program.getSchema().is_linked())
    return Status(StatusCode::Unsupported,
                  "the program is part of an object file; link that instead");
  return {};
}

/// The code is WrongWeights for whatever is the matter with the weights file.
Result<LoadedProgram> LoadedProgram::withWeightsAt(std::string_view programPath,
                                                   const char *extension,
                                                   Span<const uint8_t> bytes) {
  Result<Buffer> path = join(getStem(programPath), extension);
  if (!path.ok())
    return path.status();
  // A fault in the program comes first, and some programs need no weights.
  Result<Mapping> file = Mapping::mapFile(getText(*path));
  Result<Program> program = Program::load(
      bytes, file.ok() ? file->getBytes() : Span<const uint8_t>());
  if (program.status().code() == StatusCode::WrongWeights)
    return file.ok() ? program.status().withContext("{}", getText(*path))
                     : Status(StatusCode::WrongWeights,
                              "the program needs its weights: {}",
                              file.status().message());
  if (!program.ok())
    return program.status();
  PRECAST_RETURN_IF_ERROR(refuseIfLinked(*program));

  LoadedProgram loaded(*program);
  loaded.weightsPath = std::move(*path);
  if (file.ok())
    loaded.weightsFile = std::move(*file);
  return loaded;
}

Result<LoadedProgram>
LoadedProgram::withWeightsBeside(std::string_view programPath,
                                 Span<const uint8_t> bytes) {
  Result<LoadedProgram> usual = withWeightsAt(programPath, ".weights", bytes);
  if (usual.status().code() != StatusCode::WrongWeights)
    return usual;
  if (Result<uint64_t> hash = Program::readWeightsHash(bytes); hash.ok())
    if (Result<LoadedProgram> hashed =
            withWeightsAt(programPath, getHashedExtension(*hash).data(), bytes);
        hashed.ok())
      return hashed;
  return usual;
}

Result<LoadedProgram> LoadedProgram::fromFile(std::string_view path) {
  // A compile may replace both files between the opening of one and the other.
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt)
    if (Result<LoadedProgram> loaded = openPair(path);
        loaded.status().code() != StatusCode::WrongWeights ||
        attempt == kAttempts)
      return loaded;
}

Result<LoadedProgram> LoadedProgram::openPair(std::string_view path) {
  Result<Buffer> terminated = join(path, "");
  if (!terminated.ok())
    return terminated.status();
  Result<Mapping> file = Mapping::mapFile(getText(*terminated));
  if (!file.ok())
    return file.status();
  Span<const uint8_t> bytes = file->getBytes();

  Result<LoadedProgram> loaded = withWeightsBeside(path, bytes);
  if (loaded.status().code() == StatusCode::WrongWeights) {
    Status usualError = loaded.status();
    if (std::array<char, PATH_MAX> target;
        realpath(getText(*terminated), target.data()))
      loaded = withWeightsBeside(target.data(), bytes);
    if (!loaded.ok())
      return usualError;
  }
  if (!loaded.ok())
    return loaded.status().withContext("{}", path);
  loaded->programFile = std::move(*file);
  return loaded;
}

std::string findWeightsPath(const std::string &programPath) {
  Result<LoadedProgram> loaded = LoadedProgram::fromFile(programPath);
  return loaded.ok() ? getText(loaded->weightsPath)
                     : getWeightsPath(programPath);
}

/// Points `bytes` at a copy in `owner`, unless they are aligned already.
static Status align(Span<const uint8_t> &bytes, size_t alignment,
                    Buffer &owner) {
  if (isAligned(bytes.data(), alignment))
    return {};
  Result<Buffer> copy = Buffer::copy(bytes);
  if (!copy.ok())
    return copy.status();
  owner = std::move(*copy);
  bytes = owner;
  return {};
}

Result<LoadedProgram> LoadedProgram::fromMemory(Span<const uint8_t> bytes,
                                                Span<const uint8_t> weights) {
  Buffer programCopy;
  Buffer weightsCopy;
  PRECAST_RETURN_IF_ERROR(align(bytes, kProgramAlignment, programCopy));
  PRECAST_RETURN_IF_ERROR(
      align(weights, schema::kTensorAlignment, weightsCopy));
  Result<Program> program = Program::load(bytes, weights);
  if (!program.ok())
    return program.status();
  if (programCopy.data())
    PRECAST_RETURN_IF_ERROR(refuseIfLinked(*program));
  LoadedProgram loaded(*program);
  loaded.programCopy = std::move(programCopy);
  loaded.weightsCopy = std::move(weightsCopy);
  return loaded;
}

Result<LoadedProgram> LoadedProgram::fromDescriptor(const FileRange &bytes,
                                                    const FileRange &weights) {
  Result<Mapping> programFile = Mapping::mapRange(bytes);
  if (!programFile.ok())
    return programFile.status().withContext("the program");
  Result<Mapping> weightsFile = Mapping::mapRange(weights);
  if (!weightsFile.ok())
    return weightsFile.status().withContext("the weights");
  Result<LoadedProgram> loaded =
      fromMemory(programFile->getBytes(), weightsFile->getBytes());
  if (!loaded.ok())
    return loaded;
  PRECAST_RETURN_IF_ERROR(refuseIfLinked(loaded->program));
  if (!loaded->programCopy.data())
    loaded->programFile = std::move(*programFile);
  if (!loaded->weightsCopy.data())
    loaded->weightsFile = std::move(*weightsFile);
  return loaded;
}

Status LoadedProgram::checkWeightsHash() const {
  // A run may need few of them, as of an embedding table, or another target's.
  Status status = program.checkWeightsHash(
      weightsFile.getBytes().empty() ? nullptr : Mapping::releaseFilePages);
  if (status.ok() || !weightsPath.data())
    return status;
  return status.withContext("{}", getText(weightsPath));
}

} // namespace precast::runtime
