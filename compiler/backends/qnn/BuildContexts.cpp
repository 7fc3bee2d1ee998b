#include "compiler/backends/Backend.h"
#include "compiler/backends/qnn/Options.h"
#include "compiler/backends/qnn/Passes.h"
#include "compiler/export/ExportQdq.h"
#include "compiler/support/Progress.h"
#include "dialects/graph/Constants.h"
#include "dialects/qnn/QnnOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "runtime/backends/qnn/htp/ContextCompiler.h"
#include "runtime/backends/qnn/htp/Contexts.h"
#include "runtime/schema/qnn_generated.h"

namespace mlir::precast::qnn {

#define GEN_PASS_DEF_BUILDCONTEXTSPASS
#include "compiler/backends/qnn/Passes.h.inc"

namespace schema = ::precast::schema::qnn;

/// In the order in which its graph will take them.
static SmallVector<Value> getInputs(graph::PartitionOp partition) {
  llvm::SetVector<Value> captured;
  getUsedValuesDefinedAbove(partition.getRegion(), captured);
  return llvm::filter_to_vector(captured, std::not_fn(graph::getConstantAttr));
}

static LogicalResult buildContexts(graph::PartitionOp partition,
                                   const Options &options, Progress &progress) {
  FailureOr<std::string> model = exportQdq(partition, getInputs(partition));
  if (failed(model))
    return failure();
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<schema::Context>> contexts;
  for (const Soc &soc : options.fleet.socs) {
    runtime::qnn::ContextRequest request;
    request.onnxModel = {reinterpret_cast<const uint8_t *>(model->data()),
                         model->size()};
    request.socModel = soc.model;
    request.architecture = soc.architecture;
    request.vtcmMb = options.vtcmMb != 0 ? options.vtcmMb : soc.vtcmMb;
    request.finalizationLevel = options.finalizationLevel;
    request.libraries = options.libraries;
    runtime::Result<runtime::qnn::BuiltContext> built =
        runtime::qnn::buildContext(request);
    if (!built.ok())
      return emitError(UnknownLoc::get(partition.getContext()))
             << "no context was built for " << soc.name << ": "
             << built.status().message();
    if (builder.GetSize() + built->model.size() >
        FLATBUFFERS_MAX_BUFFER_SIZE * 0.99)
      return emitError(UnknownLoc::get(partition.getContext()))
             << "the contexts of one partition take more than 2 GB; list fewer "
                "SoCs";
    contexts.push_back(schema::CreateContextDirect(
        builder, soc.name.c_str(), built->sdkVersion.c_str(), request.vtcmMb,
        request.finalizationLevel, &built->model));
    progress.advance();
  }
  builder.Finish(schema::CreateContextsDirect(builder, &contexts),
                 ::precast::runtime::qnn::kContextsIdentifier);

  MLIRContext *context = partition.getContext();
  ArrayRef<char> bytes(
      reinterpret_cast<const char *>(builder.GetBufferPointer()),
      builder.GetSize());
  QnnDialect::ContextsAttrHelper(context).setAttr(
      partition,
      graph::copyToAttr(
          RankedTensorType::get(bytes.size(), IntegerType::get(context, 8)),
          bytes));
  return success();
}

namespace {
struct BuildContextsPass : impl::BuildContextsPassBase<BuildContextsPass> {
  void runOnOperation() override {
    FailureOr<Options> options = Options::get(getOperation());
    if (failed(options))
      return signalPassFailure();
    SmallVector<graph::PartitionOp> partitions =
        getPartitions(getOperation(), kBackendName);
    Progress progress("running Qualcomm's compiler",
                      partitions.size() * options->fleet.socs.size());
    for (graph::PartitionOp partition : partitions)
      if (failed(buildContexts(partition, *options, progress)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast::qnn
