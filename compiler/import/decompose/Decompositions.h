// Ops that frameworks agree on, in terms of the `graph` dialect. These know no
// file format. Like graph::Builder, they report an error and give a null value,
// but their required operands must not be null.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_DECOMPOSITIONS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_DECOMPOSITIONS_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

/// `axis` as an index below `rank`. A negative one counts from the end.
FailureOr<int64_t> normalizeAxis(int64_t axis, int64_t rank, Location loc);
/// The same for each of `axes`, which must be distinct.
FailureOr<graph::Shape> normalizeAxes(ArrayRef<int64_t> axes, int64_t rank,
                                      Location loc);

/// `shape`, with any -1 replaced by what the others leave of the elements of a
/// tensor of shape `whole`. Nothing if that cannot be told.
std::optional<Extents> completeShape(Extents shape, Extents whole);

/// A constant of rank 0.
Value buildScalar(graph::Builder &builder, float value, Type elementType);

/// A product under NumPy's rules for vectors and batches.
Value buildMatMul(graph::Builder &builder, Value lhs, Value rhs);

/// The same, where `multiply` takes batches of matrices of one rank.
Value multiplyAsMatrices(graph::Builder &builder, Value lhs, Value rhs,
                         function_ref<Value(Value, Value)> multiply);
/// The product of matrices, or batches of one rank, plus a vector that may be
/// null. Here a null factor gives a null value.
Value buildAffine(graph::Builder &builder, Value lhs, Value rhs, Value bias);

/// Each has an element for each channel.
struct BatchNormParameters {
  Value scale;
  Value bias;
  Value mean;
  Value variance;
};

/// Normalizes along axis 1.
Value buildBatchNorm(graph::Builder &builder, Value input,
                     const BatchNormParameters &parameters, float epsilon);

/// The lists have an entry for each spatial axis.
struct WindowOptions {
  graph::Shape size;
  graph::Shape strides;
  graph::Shape dilations;
  graph::Shape padsBefore;
  graph::Shape padsAfter;
  bool ceilMode = false;
};

/// From a filter as `buildConv` takes it to one as `graph.conv` does.
Value toOutputsLast(graph::Builder &builder, Value filter);

// These take and give [batch, channels, spatial...].

/// The filter is [outputs, channels / groups, spatial...]. `bias` may be null.
Value buildConv(graph::Builder &builder, Value input, Value filter, Value bias,
                WindowOptions window, int64_t groups);
Value buildMaxPool(graph::Builder &builder, Value input, WindowOptions window);
Value buildAveragePool(graph::Builder &builder, Value input,
                       WindowOptions window, bool countPads);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_DECOMPOSITIONS_H
