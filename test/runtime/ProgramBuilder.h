#ifndef PRECAST_TEST_RUNTIME_PROGRAMBUILDER_H
#define PRECAST_TEST_RUNTIME_PROGRAMBUILDER_H

#include "runtime/platform/Buffer.h"
#include "runtime/schema/program_generated.h"
#include "test/runtime/TestTensor.h"

namespace precast::test {

using schema::Operator;
using schema::Storage;

struct TensorSpec {
  Storage storage;
  Ints shape;
  Type type = Type::F32;
  uint64_t offset = 0;
  uint32_t base = 0;
  /// For the leading axes; the others are constant.
  std::vector<int32_t> registers = {};
  /// Zero if the tensor is not quantized.
  float scale = 0;
};

struct CallSpec {
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> outputs;
  Ints ints = {};
  std::vector<float> floats = {};
  std::vector<uint32_t> reads = {};
  std::vector<uint32_t> writes = {};
};

struct ProgramFiles {
  Bytes program;
  Bytes weights;
};

/// Writes programs by hand, sound or not, one method after another.
class ProgramBuilder {
public:
  uint32_t addTensor(const TensorSpec &spec);
  uint32_t addConstant(const TestTensor &value);
  /// An input or an output, as its storage says.
  uint32_t addPort(const char *name, const TensorSpec &spec);
  void addPort(const char *name, Storage side, schema::ValueKind kind,
               uint32_t index);
  void addSymbol(const char *name, uint32_t reg, int64_t min, int64_t max);
  void addState(uint64_t bytes);
  void addDelegate(const char *backend, const Bytes &blob,
                   const Bytes &data = {}, bool isOptional = false);

  void call(const char *kernel, const CallSpec &spec);
  void callDelegate(int32_t delegate, uint32_t entry, const CallSpec &spec);
  void compute(Operator op, uint32_t result, uint32_t lhs, uint32_t rhs);
  void constant(uint32_t result, int64_t value);
  void isAvailable(uint32_t result, int64_t delegate);
  void check(uint32_t condition, const char *message);
  void branch(int32_t condition, uint32_t target);
  uint32_t getPosition() const { return instructions.size(); }

  void endMethod(const char *name);
  /// Ends a method called "forward", unless some method has been ended.
  ProgramFiles finish();

  uint32_t version = schema::kFormatVersion;
  uint32_t registerCount = 8;
  uint64_t arenaBytes = 1024;
  bool isLinked = false;
  /// Added to where the data of a delegate is said to lie.
  uint64_t dataSkew = 0;

private:
  template <typename T>
  using Offsets = std::vector<flatbuffers::Offset<T>>;

  template <typename T>
  void addInstruction(flatbuffers::Offset<T> operation);

  uint64_t appendToWeights(const Bytes &bytes);

  flatbuffers::FlatBufferBuilder builder;
  Bytes constants;
  Offsets<schema::Tensor> tensors;
  Offsets<schema::Port> inputs;
  Offsets<schema::Port> outputs;
  Offsets<schema::Symbol> symbols;
  Offsets<schema::Instruction> instructions;
  Offsets<schema::Method> methods;
  Offsets<schema::State> states;
  Offsets<schema::Delegate> delegates;
  Offsets<flatbuffers::String> kernels;
};

/// forward: y = x * x + [1, 2, 3], where x is float32 [2, 3].
ProgramFiles buildSquareProgram();

/// Makes a program's trailer match what is before it.
void repairChecksum(Bytes &program);

} // namespace precast::test

#endif // PRECAST_TEST_RUNTIME_PROGRAMBUILDER_H
