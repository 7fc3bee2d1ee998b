#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_LOWERING_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_LOWERING_H

#include "runtime/backends/qnn/sim/GraphTensor.h"
#include "runtime/backends/qnn/sim/Parameters.h"
#include "runtime/backends/qnn/sim/Plan.h"
#include "runtime/kernels/Attributes.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"

namespace precast::runtime::qnn {

/// A kernel's operand, before it has an address. No extent is zero.
struct Operand : Tensor {
  int64_t getLastExtent() const { return extents[rank - 1]; }
  /// Of 8 or 16 bits and one encoding, as the kernels want activations.
  bool isNarrow() const;
  /// Neither quantized nor float16, which the kernels only convert.
  bool isPlain() const { return !isQuantized() && type != ElementType::F16; }

  Place place;
};

using Operands = std::initializer_list<Operand>;
using Floats = std::initializer_list<float>;

/// Turns one node into steps of a plan. It keeps the first error and then adds
/// nothing, but still gives operands of the rank that was asked for, so an op
/// need check only what it would itself misuse.
class Lowering {
public:
  /// The node's ids index `tensors`.
  Lowering(const schema::qnn::Node &node, Span<const GraphTensor> tensors,
           Plan &plan)
      : parameters(node), node(node), tensors(tensors), plan(plan) {}

  size_t getInputCount() const { return node.inputs()->size(); }
  size_t getOutputCount() const { return node.outputs()->size(); }
  /// Plain, or with an encoding that the kernels take: one that has a bit width
  /// or blocks is first expanded, and so each input is to be taken only once.
  Operand takeInput(size_t index);
  /// Whether that makes an input float32, though it is fixed-point.
  bool hasBlocks(size_t index) const;
  Operand getOutput(size_t index = 0);

  /// Returns whether all is still well.
  bool check(const Status &outcome);
  const Status &getStatus() const { return status; }

  /// It lasts until the node ends.
  Operand makeTemporary(ElementType type, const Ints &shape,
                        const Quantization &quantization = {});
  /// The same elements under another shape, for which an axis of its encoding
  /// must keep its place.
  Operand reshape(Operand operand, const Ints &shape);

  /// Adds a call, and returns `output`.
  Operand emit(const Kernel &kernel, Operands inputs, const Operand &output,
               const Ints &ints = {}, Floats floats = {});
  Operand emit(const Kernel &kernel, Span<const Operand> inputs,
               const Operand &output, const Ints &ints = {},
               Floats floats = {});
  void emitCheck(const Kernel &kernel, const Operand &input, const Ints &ints);

  /// An elementwise call on plain operands. It makes the result, which has the
  /// type of the last of them.
  Operand compute(const Kernel &kernel, Operands inputs, const Ints &ints = {});
  Operand compute(kernels::MathFunction function, const Operand &input);
  /// One element that broadcasts against `like`, and has its type.
  Operand makeReal(float value, const Operand &like);
  Operand makeInteger(int64_t value, const Operand &like);

  /// Float32 for a fixed-point or a float16 operand, and any other as it is.
  Operand toPlain(const Operand &operand);
  /// The inverse, into an output of the same shape.
  void store(const Operand &plain, const Operand &output);
  /// The operand's values in the type and the encoding of `like`.
  Operand encodeLike(const Operand &operand, const Operand &like);

  /// Calls a kernel that has a quantized form: directly if the operands suit
  /// that, and else as `emitOnPlain` does.
  void emitOnAny(const Kernel &kernel, Operands inputs, const Operand &output,
                 const Ints &ints = {}, Floats floats = {});
  /// quantize(kernel(dequantize(inputs))), for up to three inputs.
  void emitOnPlain(const Kernel &kernel, Span<const Operand> inputs,
                   const Operand &output, const Ints &ints = {},
                   Floats floats = {});

  Parameters parameters;

private:
  Operand getDeclared(uint32_t id) const;
  Operand keepLowBits(Operand stored, uint8_t bits);
  Operand expandMultipliers(const Operand &stored, const Encoding &encoding);
  Operand dequantizeBlocks(const Operand &stored, const GraphTensor &tensor);
  void addStep(const Kernel &kernel, Span<const Operand> inputs,
               const Operand *output, const Ints &ints, Floats floats);

  const schema::qnn::Node &node;
  Span<const GraphTensor> tensors;
  Plan &plan;
  Status status;
  uint64_t scratchBytes = 0;
};

/// In whole bytes, if it is packed.
Operand unpack(Lowering &lowering, const Operand &operand);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_LOWERING_H
