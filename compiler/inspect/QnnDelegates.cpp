#include "compiler/inspect/QnnDelegates.h"

#include "compiler/support/Json.h"
#include "runtime/backends/qnn/htp/Contexts.h"
#include "runtime/schema/qnn_generated.h"

namespace mlir::precast {

namespace json = llvm::json;
namespace schema = ::precast::schema::qnn;

/// Null if `bytes` are not such a buffer.
template <typename Root>
static const Root *read(llvm::ArrayRef<uint8_t> bytes, const char *identifier) {
  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !flatbuffers::Verifier(bytes.data(), bytes.size(), /*_max_depth=*/64,
                             /*_max_tables=*/UINT32_MAX)
           .VerifyBuffer<Root>(identifier))
    return nullptr;
  return flatbuffers::GetRoot<Root>(bytes.data());
}

llvm::Error describeQnnDelegate(llvm::ArrayRef<uint8_t> blob,
                                llvm::ArrayRef<uint8_t> data,
                                json::Object &description) {
  const auto *graph = read<schema::Graph>(blob, schema::GraphIdentifier());
  if (!graph)
    return llvm::createStringError("a qnn graph is damaged");
  json::Array socs, contexts;
  for (const schema::Soc *soc : *graph->socs())
    socs.push_back(toJsonText(soc->name()->string_view()));
  if (!data.empty()) {
    const auto *stored = read<schema::Contexts>(
        data, ::precast::runtime::qnn::kContextsIdentifier);
    if (!stored)
      return llvm::createStringError("the contexts of a qnn graph are damaged");
    for (const schema::Context *context : *stored->contexts())
      contexts.push_back(json::Object{
          {"soc", toJsonText(context->soc()->string_view())},
          {"sdk_version", toJsonText(context->sdk_version()->string_view())},
          {"vtcm_mb", context->vtcm_mb()},
          {"finalization_level", context->finalization_level()},
          {"bytes", context->model()->size()}});
  }
  description["socs"] = std::move(socs);
  description["contexts"] = std::move(contexts);
  return llvm::Error::success();
}

} // namespace mlir::precast
