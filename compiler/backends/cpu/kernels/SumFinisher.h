#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUMFINISHER_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUMFINISHER_H

#include "compiler/backends/cpu/kernels/Arithmetic.h"
#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/WideSums.h"

namespace mlir::precast::cpu {

/// What becomes of the sums of a conv or matmul: they get the bias, and are
/// rescaled if quantized, on their way to the epilogue.
class SumFinisher {
public:
  SumFinisher(KernelBuilder &kernel, graph::FusionOp fusion);

  /// Adds a constant of i64 to the bias.
  void addToBias(Value constant, Arithmetic arithmetic);
  /// Whether the result may take the place of an operand of the epilogue.
  bool isInPlace() const { return inPlace; }

  /// The bias as a vector of `type`, or null if there is none or it cannot be
  /// held in that type.
  Value loadBias(Type type, const Index &channel, int64_t width);
  /// A vector of `sums` plus the bias, of which `width` lanes are channels.
  WideSums addBias(WideSums sums, Index channel, int64_t width);
  /// `hasBias` says whether the sums started from the bias.
  void emit(Value sums, bool hasBias, ArrayRef<Index> rows, Index channel);
  Epilogue &getEpilogue() { return epilogue; }

private:
  KernelBuilder &kernel;
  Epilogue epilogue;
  Value bias;
  /// Buffers. The coarse one is only for wide sums.
  WideSums extraBias;
  bool keepsSums, inPlace;
  /// Whether f32 holds every sum of integers exactly, with its bias.
  bool sumsFitFloats = false;
  /// For each channel, if the op is quantized.
  Value rescales;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUMFINISHER_H
