#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_KERNELBUILDER_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_KERNELBUILDER_H

#include "compiler/backends/cpu/Target.h"
#include "compiler/backends/cpu/kernels/Floats.h"
#include "compiler/backends/cpu/kernels/Index.h"
#include "dialects/graph/Builder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast::cpu {

/// Builds the function for one fusion: its arguments, loops, loads and stores.
/// Buffers are flat memrefs of f32 or of signless integers, and offsets count
/// elements. Those of a packed type are its bytes.
class KernelBuilder : public ImplicitLocOpBuilder {
public:
  /// Constants that the kernel needs are created with `outside`.
  KernelBuilder(graph::FusionOp fusion, OpBuilder &outside,
                const Target &target);

  const Target &getTarget() const { return target; }
  /// For packing weights, beside the fusion.
  graph::Builder &getGraphBuilder() { return graphBuilder; }

  /// The buffer of a tensor from outside the fusion, which becomes an input.
  Value getInput(Value tensor);
  Value getOutput() const { return output; }
  /// A part of the worker's scratch, of `count` elements.
  Value allocateScratch(Type elementType, int64_t count);

  /// A number that is passed as data, so that kernels which differ only in such
  /// numbers are equal. It is stored once for each `owner` and `role`.
  Floats getParameter(Value owner, StringRef role, float number, int64_t width);

  /// An extent that varies, which becomes an argument.
  Value getScalar(const graph::Extent &extent);

  /// Divides the work into `count` items, and loops over the caller's share.
  void forEachItem(const Index &count, function_ref<void(Index)> body);

  /// Notes what a worker's scratch is about to hold, by a number that is not 0,
  /// and gives the last such note. For item 0, that may be any number.
  Index exchangeMemo(const Index &note);

  /// Each `group` neighbouring items need the same preparation in scratch. This
  /// emits it, for when the worker has not made it already.
  void prepareOnce(const Index &item, int64_t group,
                   function_ref<void()> prepare);

  using Values = SmallVector<Value>;
  void loop(const Range &range, int64_t step, function_ref<void(Index)> body);
  /// A loop that carries values from each trip to the next.
  Values loop(const Range &range, int64_t step, ValueRange initial,
              function_ref<Values(Index, ValueRange)> body);
  /// Covers `range`, which is part of [0, total) and starts at a multiple of
  /// `width`, with calls for `width` elements and perhaps one for fewer. If how
  /// many are left is not known, they come one at a time.
  void forEachVector(const Range &range, const Index &total, int64_t width,
                     function_ref<void(Index, int64_t)> body);
  /// The same, carrying values from each call to the next.
  Values foldVectors(const Range &range, const Index &total, int64_t width,
                     ValueRange initial,
                     function_ref<Values(Index, int64_t, ValueRange)> body);
  Floats foldVectors(const Range &range, const Index &total, int64_t width,
                     Floats initial,
                     function_ref<Floats(Index, int64_t, Floats)> body);
  void when(Value condition, function_ref<void()> body,
            function_ref<void()> otherwise = nullptr);
  Value compare(arith::CmpIPredicate predicate, const Index &lhs,
                const Index &rhs);
  Index select(Value condition, const Index &ifTrue, const Index &ifFalse);

  Value load(Value buffer, const Index &offset, int64_t width);
  /// One element, in every lane.
  Value loadSplat(Value buffer, const Index &offset, int64_t width);
  void store(Value vector, Value buffer, const Index &offset);
  /// The offset may lie outside the buffer.
  void prefetch(Value buffer, const Index &offset);
  Value call(StringRef intrinsic, Type result, ValueRange arguments);

  Value getZeros(Type elementType, int64_t width);
  /// A vector of integers of `type`, which are all the same.
  Value getIntegers(int64_t number, Type type);
  /// Drops lanes from the end, or adds lanes of zero.
  Value resize(Value vector, int64_t width);
  Value slice(Value vector, int64_t first, int64_t count);
  Value concatenate(ValueRange vectors);
  Value repeat(Value vector, size_t count) {
    return concatenate(Values(count, vector));
  }
  /// Of a square with a power of two for its side.
  Values transpose(Values rows);
  /// Extends stored integers, which are signed as `elementType` says.
  Value extend(Value vector, Type elementType, unsigned bits);
  Floats toFloats(Value integers);
  /// Stored integers of any width and signedness.
  Floats toFloats(Value vector, Type elementType);

  /// The tensors to pass, in the order of the function's inputs.
  ArrayRef<Value> getInputTensors() const { return inputTensors; }
  const graph::Extents &getScalars() const { return scalars; }
  int64_t getScratchBytes() const {
    return graph::getByteSize(cast<ShapedType>(scratch.getType()));
  }
  OwningOpRef<func::FuncOp> finish();

private:
  Index wrap(Value index) { return {index, *this}; }
  Value viewScratch(MemRefType type, int64_t offset);
  MemRefType getBufferType(RankedTensorType tensor);
  void addParameterTensor();

  const Target &target;
  graph::Builder graphBuilder;
  OwningOpRef<func::FuncOp> function;
  Block *entry;
  Value output, begin, end, scratch;
  SmallVector<Value> inputTensors;
  graph::Extents scalars;

  int64_t items = 0;
  Value parameterBuffer;
  SmallVector<float> parameters;
  DenseMap<std::pair<Value, StringRef>, size_t> parameterSlots;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_KERNELBUILDER_H
