#include "compiler/emit/ProgramWriter.h"

#include "compiler/emit/MethodWriter.h"
#include "runtime/core/Hash.h"
#include "runtime/core/Program.h"
#include "runtime/schema/FileLayout.h"

namespace mlir::precast {

using namespace program;
using flatbuffers::Offset;

static FailureOr<Offset<schema::Delegate>>
writeDelegate(DelegateOp delegate, EmissionContext &context, bool isLinked) {
  uint64_t dataOffset = 0, dataBytes = 0;
  if (TypedAttr data = delegate.getDataAttr()) {
    FailureOr<uint64_t> offset = context.weights.add(data, delegate.getLoc());
    if (failed(offset))
      return failure();
    dataOffset = *offset;
    dataBytes = graph::getByteSize(cast<ShapedType>(data.getType()));
  }
  FailureOr<graph::ConstantData> contents =
      graph::evaluate(delegate.getBlob(), delegate.getLoc());
  if (failed(contents))
    return failure();
  ArrayRef<uint8_t> bytes = contents->getValues<uint8_t>();
  context.builder.PreAlign(
      bytes.size(),
      std::max<uint64_t>(isLinked ? delegate.getCodeAlignment().value_or(0) : 0,
                         runtime::kProgramAlignment));
  auto blob = context.builder.CreateVector(bytes.data(), bytes.size());
  return schema::CreateDelegate(
      context.builder, context.addString(delegate.getBackend()), blob,
      dataOffset, dataBytes, delegate.getIsOptional());
}

static void writeWithTrailer(const flatbuffers::FlatBufferBuilder &builder,
                             raw_ostream &stream) {
  const uint8_t *bytes = builder.GetBufferPointer();
  size_t size = builder.GetSize();
  schema::ProgramTrailer trailer = {size, runtime::hashBytes({bytes, size})};
  stream.write(reinterpret_cast<const char *>(bytes), size);
  stream.write(reinterpret_cast<const char *>(&trailer), sizeof(trailer));
}

LogicalResult writeProgram(ModuleOp module, raw_ostream &stream,
                           WeightsWriter &weights, bool isLinked) {
  for (Operation &op : module.getOps())
    if (!isa<DelegateOp, MethodOp, StateOp>(op))
      return op.emitOpError("must be lowered and planned before it is emitted");
  if (module.getOps<MethodOp>().empty())
    return module.emitError("there is no method to emit");

  EmissionContext context(weights);
  std::vector<Offset<schema::State>> states;
  for (StateOp state : module.getOps<StateOp>()) {
    context.states[state.getSymNameAttr()] = states.size();
    StringRef name = state.getSourceName().value_or(state.getSymName());
    states.push_back(schema::CreateState(context.builder,
                                         context.addString(name),
                                         state.getType().getByteSize()));
  }

  std::vector<Offset<schema::Delegate>> delegates;
  for (DelegateOp op : module.getOps<DelegateOp>()) {
    FailureOr<Offset<schema::Delegate>> delegate =
        writeDelegate(op, context, isLinked);
    if (failed(delegate))
      return failure();
    context.delegates[op.getSymNameAttr()] = delegates.size();
    delegates.push_back(*delegate);
  }

  std::vector<Offset<schema::Method>> methods;
  for (MethodOp op : module.getOps<MethodOp>()) {
    FailureOr<Offset<schema::Method>> method = writeMethod(op, context);
    if (failed(method))
      return failure();
    methods.push_back(*method);
  }

  std::vector<Offset<flatbuffers::String>> kernels;
  for (StringAttr name : context.kernels.keys())
    kernels.push_back(context.addString(name));

  weights.finish();
  schema::FinishProgramBuffer(
      context.builder, schema::CreateProgramDirect(
                           context.builder, schema::kFormatVersion, &methods,
                           &states, &delegates, &kernels, weights.getSize(),
                           weights.getHash(), isLinked));
  writeWithTrailer(context.builder, stream);
  return success();
}

} // namespace mlir::precast
