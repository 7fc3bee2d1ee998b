#include "test/runtime/QnnPrograms.h"

#include "runtime/backends/qnn/htp/Contexts.h"
#include "test/runtime/OnnxModel.h"

namespace precast::test {

Bytes writeContexts(const std::vector<ContextSpec> &specs) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<schema::qnn::Context>> contexts;
  contexts.reserve(specs.size());
  for (const ContextSpec &spec : specs)
    contexts.push_back(schema::qnn::CreateContextDirect(
        builder, spec.soc.c_str(), spec.built.sdkVersion.c_str(), spec.vtcmMb,
        spec.finalizationLevel, &spec.built.model));
  builder.Finish(schema::qnn::CreateContextsDirect(builder, &contexts),
                 runtime::qnn::kContextsIdentifier);
  return {builder.GetBufferPointer(),
          builder.GetBufferPointer() + builder.GetSize()};
}

QnnGraph describeDifference() {
  return {{{Role::AppWrite, DataType::Float32, {4}, 1},
           {Role::AppWrite, DataType::Float32, {4}, 0},
           {Role::AppRead, DataType::Float32, {4}, 0}},
          {{"ElementWiseSubtract", {1, 0}, {2}}},
          0,
          {{}, kSm8550}};
}

Bytes writeOnnx(const char *op) {
  OnnxModel model;
  model.addInput("minuend", OnnxType::F32, {4});
  model.addInput("b", OnnxType::F32, {4});
  model.addOutput("z", OnnxType::F32, {4});
  model.addNode(op, {"minuend", "b"}, "z");
  return model.serialize();
}

ProgramFiles buildDifference(const Bytes &contexts, bool hasAlternative) {
  ProgramBuilder b;
  b.addDelegate("qnn", describeDifference().serialize(), contexts,
                hasAlternative);
  CallSpec call = {{b.addPort("a", {Storage::Input, {4}}),
                    b.addPort("b", {Storage::Input, {4}})},
                   {b.addPort("z", {Storage::Output, {4}})}};
  b.isAvailable(0, 0);
  b.branch(0, 4);
  b.call("add", call);
  b.branch(-1, 5);
  b.callDelegate(0, 0, call);
  return b.finish();
}

} // namespace precast::test
