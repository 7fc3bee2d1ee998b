#ifndef PRECAST_RUNTIME_CORE_PROGRAM_H
#define PRECAST_RUNTIME_CORE_PROGRAM_H

#include "runtime/core/Hash.h"
#include "runtime/core/Method.h"

namespace precast::schema {
struct Program;
} // namespace precast::schema

namespace precast::runtime {

/// A program's bytes start at a multiple of this, and its weights at a multiple
/// of schema::kTensorAlignment. Mapped files always do.
constexpr size_t kProgramAlignment = 16;

/// A verified program and its weights. It is immutable, cheap to copy and safe
/// to share between threads. It owns neither range of bytes: they must stay
/// unchanged for as long as it, its methods or its sessions are used.
class Program {
public:
  /// Checks the whole program, and the header of the weights. The code is
  /// WrongWeights exactly when the program is sound and `weights` is at fault.
  static Result<Program> load(Span<const uint8_t> bytes,
                              Span<const uint8_t> weights);

  /// For a program in an object file, which is as trusted as the application
  /// itself. It checks only the format's version and that the weights are the
  /// right ones, which spares firmware the verifier's code.
  static Result<Program> loadLinked(Span<const uint8_t> bytes,
                                    Span<const uint8_t> weights);

  /// The hash of the weights that a program needs, for finding them.
  static Result<uint64_t> readWeightsHash(Span<const uint8_t> bytes);

  /// Reads every byte of the weights. Damage there gives wrong numbers but is
  /// never unsafe, so an application that trusts its storage may skip this.
  Status checkWeightsHash(PartListener listener = nullptr) const;

  size_t getMethodCount() const;
  /// `index` must be below the count.
  Method getMethod(size_t index) const;
  /// The error lists the names that there are.
  Result<Method> findMethod(std::string_view name) const;

  const schema::Program &getSchema() const { return *program; }
  Span<const uint8_t> getWeights() const { return weights; }

private:
  Program(const schema::Program &program, Span<const uint8_t> weights)
      : program(&program), weights(weights) {}

  const schema::Program *program;
  Span<const uint8_t> weights;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_PROGRAM_H
