#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_PLAN_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_PLAN_H

#include "runtime/backends/qnn/sim/List.h"
#include "runtime/core/Kernel.h"

namespace precast::runtime::qnn {

/// A few integers: a shape, or the attributes of a kernel.
class Ints {
public:
  /// The ranges of a slice are the most.
  static constexpr size_t kCapacity = 3 * kMaxRank;

  Ints() = default;
  Ints(std::initializer_list<int64_t> given) {
    add({given.begin(), given.size()});
  }
  Ints(Span<const int64_t> given) { add(given); }

  Ints &add(int64_t value) {
    if (count < kCapacity)
      values[count++] = value;
    return *this;
  }
  Ints &add(Span<const int64_t> more) {
    for (int64_t value : more)
      add(value);
    return *this;
  }

  /// Takes these as the rows of a matrix.
  Ints getColumn(size_t column, size_t width) const {
    Ints result;
    for (size_t index = column; index < count; index += width)
      result.add(values[index]);
    return result;
  }

  const int64_t *data() const { return values; }
  size_t size() const { return count; }
  const int64_t *begin() const { return values; }
  const int64_t *end() const { return values + count; }
  int64_t &operator[](size_t index) { return values[index]; }
  int64_t operator[](size_t index) const { return values[index]; }

private:
  int64_t values[kCapacity] = {};
  size_t count = 0;
};

/// Where the elements of a kernel's operand will be.
struct Place {
  enum Kind : uint8_t {
    /// Wherever its `data` already points.
    Constant,
    /// In the tensor whose id is `index`.
    Declared,
    /// At the offset `index` of the scratch, which all nodes share.
    Scratch,
  };

  Kind kind = Constant;
  uint64_t index = 0;
};

/// The kernel calls that a graph's nodes have become.
class Plan {
public:
  /// Operands come before their step: its inputs, and then any output.
  Status addOperand(const Tensor &tensor, Place place);

  /// The kernel checks the call, which is then safe to run on any data. `node`
  /// must outlive the plan.
  Status addStep(std::string_view node, const Kernel &kernel, bool hasOutput,
                 const Ints &ints, Span<const float> floats);

  void requireScratch(uint64_t bytes) {
    scratchBytes = std::max(scratchBytes, bytes);
  }
  uint64_t getScratchBytes() const { return scratchBytes; }

  /// `tensors` has the data of each id.
  Status run(Span<uint8_t *const> tensors, uint8_t *scratch);

private:
  struct Step {
    std::string_view node;
    const Kernel *kernel = nullptr;
    size_t firstOperand = 0;
    size_t inputCount = 0;
    size_t outputCount = 0;
    Ints ints;
    float floats[2] = {};
    size_t floatCount = 0;
  };

  KernelCall getCall(const Step &step) const;

  List<Step> steps;
  List<Tensor> operands;
  /// One for each operand.
  List<Place> places;
  size_t firstPending = 0;
  uint64_t scratchBytes = 0;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_PLAN_H
