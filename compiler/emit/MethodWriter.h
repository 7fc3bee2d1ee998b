#ifndef PRECAST_COMPILER_EMIT_METHODWRITER_H
#define PRECAST_COMPILER_EMIT_METHODWRITER_H

#include "compiler/emit/WeightsWriter.h"
#include "dialects/program/ProgramOps.h"
#include "runtime/schema/program_generated.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::precast {

namespace schema = ::precast::schema;

/// What the methods of a program share while they are written.
struct EmissionContext {
  explicit EmissionContext(WeightsWriter &weights) : weights(weights) {}

  flatbuffers::Offset<flatbuffers::String> addString(StringRef text) {
    return builder.CreateSharedString(text.data(), text.size());
  }

  WeightsWriter &weights;
  flatbuffers::FlatBufferBuilder builder;
  /// Positions in the program's tables, by name. Methods add to `kernels`.
  DenseMap<StringAttr, uint32_t> states;
  DenseMap<StringAttr, uint32_t> delegates;
  llvm::MapVector<StringAttr, uint32_t> kernels;
};

FailureOr<flatbuffers::Offset<schema::Method>>
writeMethod(program::MethodOp method, EmissionContext &context);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_METHODWRITER_H
