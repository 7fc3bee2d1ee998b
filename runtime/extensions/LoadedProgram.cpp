#include "runtime/extensions/LoadedProgram.h"

#include "runtime/core/Sizes.h"

#include <cinttypes>
#include <cstdio>
#include <filesystem>

namespace precast::runtime {

/// Any other extension stays, so that "net.fp32" and "net.int8" do not clash.
static std::string getStem(const std::string &programPath) {
  std::filesystem::path path(programPath);
  return path.extension() == ".precast" ? path.replace_extension() : path;
}

std::string getWeightsPath(const std::string &programPath) {
  return getStem(programPath) + ".weights";
}

std::string getHashedWeightsPath(const std::string &programPath,
                                 uint64_t hash) {
  char extension[32];
  std::snprintf(extension, sizeof(extension), ".%016" PRIx64 ".weights", hash);
  return getStem(programPath) + extension;
}

/// The code is WrongWeights for whatever is the matter with the weights file.
Result<LoadedProgram>
LoadedProgram::withWeightsAt(const std::string &weightsPath,
                             Span<const uint8_t> bytes) {
  // A fault in the program comes first, and some programs need no weights.
  Result<Mapping> file = Mapping::mapFile(weightsPath.c_str());
  Result<Program> program = Program::load(
      bytes, file.ok() ? file->getBytes() : Span<const uint8_t>());
  if (program.status().code() == StatusCode::WrongWeights)
    return file.ok() ? program.status().withContext("{}", weightsPath.c_str())
                     : Status(StatusCode::WrongWeights,
                              "the program needs its weights: {}",
                              file.status().message());
  if (!program.ok())
    return program.status();

  LoadedProgram loaded(*program);
  loaded.weightsPath = weightsPath;
  if (file.ok())
    loaded.weightsFile = std::move(*file);
  return loaded;
}

Result<LoadedProgram> LoadedProgram::fromFile(const std::string &path) {
  Result<Mapping> file = Mapping::mapFile(path.c_str());
  if (!file.ok())
    return file.status();
  Span<const uint8_t> bytes = file->getBytes();

  Result<LoadedProgram> loaded = withWeightsAt(getWeightsPath(path), bytes);
  if (loaded.status().code() == StatusCode::WrongWeights) {
    Status usualError = loaded.status();
    if (Result<uint64_t> hash = Program::readWeightsHash(bytes); hash.ok())
      loaded = withWeightsAt(getHashedWeightsPath(path, *hash), bytes);
    if (!loaded.ok())
      return usualError;
  }
  if (!loaded.ok())
    return loaded.status().withContext("{}", path.c_str());
  loaded->programFile = std::move(*file);
  return loaded;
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
  LoadedProgram loaded(*program);
  loaded.programCopy = std::move(programCopy);
  loaded.weightsCopy = std::move(weightsCopy);
  return loaded;
}

Status LoadedProgram::checkWeightsHash() const {
  Status status = program.checkWeightsHash();
  if (status.ok() || weightsPath.empty())
    return status;
  return status.withContext("{}", weightsPath.c_str());
}

} // namespace precast::runtime
