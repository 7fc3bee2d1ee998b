// Which tensors of a program may stand for which of its model. Node names
// narrow the choice, but the conversions and transposes around a node carry its
// name too, so LayerErrors settles it by their values.

#ifndef PRECAST_COMPILER_COMPARE_PROBES_H
#define PRECAST_COMPILER_COMPARE_PROBES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "runtime/core/Session.h"
#include "llvm/ADT/SetVector.h"

#include <cmath>

namespace mlir::precast {

struct Candidate {
  enum Role : uint8_t {
    /// The last result of a node, for the last instruction that has its name.
    Certain,
    /// Any other result of the instruction's last node.
    Result,
    /// What that node takes, if the instruction made it and then quantized it.
    FusedInput,
    /// Any other thing that the node takes, which is not to be measured.
    Input,
  };

  Role role;
  /// An index into the taps.
  size_t tap;
  /// Equal for tensors that hold the same values in different layouts, and null
  /// for the model's inputs. It is only for comparing.
  const void *origin;
  /// How many of the probe's nodes went into it.
  size_t nodeCount;
  /// Differs between nodes that have one name. It too is only for comparing.
  const void *namesake = nullptr;
  /// What the program has divided each channel by. It may be empty.
  ArrayRef<float> factors = {};
  /// Those of a clamp that alone sees the tensor. An encoding may saturate
  /// there, at no loss.
  double min = -INFINITY, max = INFINITY;
};

/// One result of an instruction, which holds floats or quantized values.
struct Probe {
  uint32_t position, tensor;
  std::vector<std::string> nodes;
  /// Best first, where their values are equally near. There may be none.
  std::vector<Candidate> candidates;
};

/// In the order of the instructions, less those in branches and loops, and in
/// variants and alternatives that are not taken. The tensors of `model` that
/// the candidates refer to are added to `taps`.
std::vector<Probe> findProbes(func::FuncOp model,
                              const ::precast::runtime::Method &program,
                              const ::precast::runtime::Session &session,
                              llvm::SetVector<Value> &taps);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_PROBES_H
