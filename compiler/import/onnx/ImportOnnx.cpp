#include "compiler/import/onnx/ImportOnnx.h"

#include "compiler/import/ForeignFormats.h"
#include "compiler/import/onnx/Containers.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Cut.h"
#include "compiler/import/onnx/GraphImporter.h"
#include "compiler/import/onnx/Ports.h"
#include "compiler/import/onnx/Support.h"
#include "compiler/import/onnx/proto/Reader.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"

namespace mlir::precast::onnx {

/// The version of the default domain.
static FailureOr<int64_t> getOpset(const ModelProto &model, StringRef path,
                                   Location loc) {
  for (const OpsetProto &opset : model.opsets) {
    if (!opset.domain.empty())
      continue;
    if (opset.version >= kOldestOpset && opset.version <= kNewestOpset)
      return opset.version;
    return emitError(loc) << '"' << path << "\" uses opset " << opset.version
                          << ", but only opsets " << kOldestOpset << " to "
                          << kNewestOpset
                          << " are supported; export it with one of those";
  }
  // A model that is wholly in other domains needs none.
  if (!model.opsets.empty() &&
      llvm::none_of(model.graph->nodes,
                    [](const NodeProto &node) { return node.domain.empty(); }))
    return kNewestOpset;
  return emitError(loc) << '"' << path
                        << "\" names no ONNX opset; it may be cut short";
}

static LogicalResult buildForward(const GraphProto &proto, int64_t opset,
                                  const FunctionTable &functions,
                                  const aimet::GivenEncodings &encodings,
                                  const ImportOptions &options,
                                  TensorLoader &tensors, OpBuilder &builder) {
  Location loc = builder.getUnknownLoc();
  SmallVector<const ValueInfoProto *> inputs = getArguments(proto);
  ImportOptions restated = options;
  FailureOr<SmallVector<Type>> types = importInputTypes(proto, restated, loc);
  if (failed(types))
    return failure();

  auto method = func::FuncOp::create(builder, loc, kDefaultMethod,
                                     builder.getFunctionType(*types, {}));
  builder.setInsertionPointToStart(method.addEntryBlock());
  FailureOr<SmallVector<Value>> results =
      importGraph(proto, opset, method.getArguments(), functions, encodings,
                  restated, tensors, builder);
  if (failed(results) ||
      failed(expectTensors(*results, "the model's outputs", loc)) ||
      failed(verifyOutputs(proto.outputs, *results, loc)))
    return failure();
  eraseContainers(method);
  func::ReturnOp::create(builder, loc, *results);
  method.setType(builder.getFunctionType(*types, ValueRange(*results)));

  StringRef key = graph::GraphDialect::kNameAttrName;
  for (auto [index, input] : llvm::enumerate(inputs))
    method.setArgAttr(index, key, builder.getStringAttr(input->name));
  for (auto [index, output] : llvm::enumerate(proto.outputs))
    method.setResultAttr(index, key, builder.getStringAttr(output.name));
  return success();
}

OwningOpRef<ModuleOp> importOnnx(StringRef path, const MappedFile &file,
                                 const ImportOptions &options,
                                 MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  std::string passedLimit;
  std::optional<ModelProto> model = readModel(file.getBytes(), passedLimit);
  if (!model || !model->graph) {
    InFlightDiagnostic error = emitError(loc) << '"' << path << "\" ";
    StringRef foreign = describeForeignFormat(file.getBytes());
    if (!passedLimit.empty())
      error << "passes the limit of " << passedLimit;
    else if (!foreign.empty())
      error << "is " << foreign;
    else
      error << "is not an ONNX model, or is cut short";
    return nullptr;
  }
  // Before the cut, which drops tensors that they name.
  FailureOr<aimet::GivenEncodings> encodings =
      options.aimetEncodings.empty()
          ? aimet::GivenEncodings()
          : aimet::GivenEncodings::load(options.aimetEncodings, *model->graph,
                                        context);
  if (failed(encodings))
    return nullptr;
  if (!options.outputs.empty() &&
      failed(cutGraph(*model->graph, options.outputs, loc)))
    return nullptr;
  FailureOr<int64_t> opset = getOpset(*model, path, loc);
  if (failed(opset))
    return nullptr;
  FailureOr<FunctionTable> functions = FunctionTable::build(*model, loc);
  if (failed(functions) ||
      failed(verifyOpsAreSupported(*model->graph, *opset, *functions, loc)))
    return nullptr;

  context->loadDialect<func::FuncDialect, quant::QuantDialect,
                       graph::GraphDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  TensorLoader tensors(path, file, options);
  if (failed(buildForward(*model->graph, *opset, *functions, *encodings,
                          options, tensors, builder)))
    return nullptr;
  return module;
}

} // namespace mlir::precast::onnx
