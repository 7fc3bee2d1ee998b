#ifndef PRECAST_RUNTIME_EXTENSIONS_LOADEDPROGRAM_H
#define PRECAST_RUNTIME_EXTENSIONS_LOADEDPROGRAM_H

#include "runtime/core/Program.h"
#include "runtime/platform/Buffer.h"
#include "runtime/platform/Mapping.h"

#include <string>

namespace precast::runtime {

/// "model.weights" for "model.precast".
std::string getWeightsPath(const std::string &programPath);

/// "model.0123456789abcdef.weights". Replacing a program takes two renames, and
/// between them a compile keeps the weights of the one in place here.
std::string getHashedWeightsPath(const std::string &programPath, uint64_t hash);

/// The file from which the loader takes the weights, or else the usual path.
std::string findWeightsPath(const std::string &programPath);

/// A Program together with its bytes. It needs no backend, so it also serves to
/// examine a program that was compiled for another machine.
class LoadedProgram {
public:
  /// Maps the program, and its weights from whichever of the two paths above
  /// has the right ones: beside `path` or, if that is a symbolic link, beside
  /// the file that it leads to. Errors name the file at fault.
  static Result<LoadedProgram> fromFile(std::string_view path);

  /// Both ranges must outlive the result. One that is misaligned is copied.
  static Result<LoadedProgram> fromMemory(Span<const uint8_t> bytes,
                                          Span<const uint8_t> weights);

  /// Maps both ranges, and copies one whose offset is misaligned. The
  /// descriptors stay the caller's, and may be closed at once.
  static Result<LoadedProgram> fromDescriptor(const FileRange &bytes,
                                              const FileRange &weights);

  const Program &get() const { return program; }

  /// Program::checkWeightsHash, with the file's name in the error. It leaves
  /// little of a mapped file resident.
  Status checkWeightsHash() const;

private:
  friend std::string findWeightsPath(const std::string &programPath);

  explicit LoadedProgram(const Program &program) : program(program) {}

  static Result<LoadedProgram> openPair(std::string_view path);
  static Result<LoadedProgram> withWeightsBeside(std::string_view programPath,
                                                 Span<const uint8_t> bytes);
  static Result<LoadedProgram> withWeightsAt(std::string_view programPath,
                                             const char *extension,
                                             Span<const uint8_t> bytes);

  Program program;
  /// A C string, or empty.
  Buffer weightsPath;
  Mapping programFile;
  Mapping weightsFile;
  Buffer programCopy;
  Buffer weightsCopy;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_LOADEDPROGRAM_H
