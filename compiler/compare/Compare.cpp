#include "compiler/compare/Compare.h"

#include "compiler/backends/Backend.h"
#include "compiler/compare/PortMap.h"
#include "compiler/compare/Report.h"
#include "compiler/execute/HostProgram.h"
#include "compiler/import/Models.h"
#include "compiler/pipeline/Registration.h"
#include "compiler/simplify/Passes.h"
#include "compiler/support/Diagnostics.h"
#include "compiler/support/Progress.h"
#include "dialects/graph/States.h"
#include "runtime/core/SchemaViews.h"

namespace mlir::precast {

static FailureOr<std::unique_ptr<runtime::Module>>
loadProgram(const std::string &path, Location loc) {
  runtime::Result<runtime::Module> program =
      runtime::Module::fromFile(path, getHostOptions());
  if (program.ok())
    return std::make_unique<runtime::Module>(std::move(*program));
  InFlightDiagnostic error = emitError(loc)
                             << Twine(program.status().message());
  if (program.status().code() == runtime::StatusCode::Unsupported)
    error << "; compare runs the program on this machine, so compile it with "
             "--target host";
  return error;
}

static bool hasListedSizes(const runtime::Method &program) {
  const auto *symbols = program.getSchema().symbols();
  return symbols && llvm::any_of(*symbols, [](const auto *symbol) {
           return symbol->values() != nullptr;
         });
}

/// Without `--dim`, it takes the program's sizes: all of them if it can, and
/// else the greatest.
static OwningOpRef<ModuleOp> importFor(const runtime::Method &program,
                                       ModelOptions given,
                                       MLIRContext *context) {
  given.ranges = RangePolicy::Exact;
  for (bool takesAll : {true, false}) {
    if (!given.dims.empty() || (takesAll && hasListedSizes(program)))
      continue;
    ModelOptions own = given;
    for (size_t index = 0; index < program.getInputCount(); ++index) {
      runtime::PortInfo port = program.getInput(index);
      for (auto [axis, range] :
           llvm::enumerate(ArrayRef(port.extents, port.tensor.rank)))
        own.dims[(port.name + (":" + Twine(axis))).str()] = {
            {takesAll ? range.min : range.max, range.max}};
    }
    // If the model does not take these, the errors below say more.
    ScopedDiagnosticHandler silence(context, [](Diagnostic &) {});
    if (auto module = importModels(own, {}, Coverage::SomeMethods, context))
      return module;
  }
  return importModels(given, {}, Coverage::SomeMethods, context);
}

static FailureOr<runtime::Method> chooseMethod(const runtime::Program &program,
                                               const ModelOptions &models,
                                               Location loc) {
  if (models.files.size() != 1 ||
      llvm::any_of(models.dims,
                   [](const auto &dim) { return dim.second.size() != 1; }))
    return emitError(loc)
           << "compare takes one model, and one extent or range for each --dim";
  const std::string &name = models.files.front().method;
  if (name.empty() && program.getMethodCount() == 1)
    return program.getMethod(0);
  runtime::Result<runtime::Method> method =
      program.findMethod(name.empty() ? kDefaultMethod : name);
  if (!method.ok())
    return emitError(loc) << Twine(method.status().message())
                          << "; give the model as METHOD=MODEL";
  return *method;
}

/// The model's first method, simplified as a compile for the CPU does it.
static func::FuncOp prepare(ModuleOp module) {
  auto methods = module.getOps<func::FuncOp>();
  if (methods.empty() || !(*methods.begin()).getBody().hasOneBlock()) {
    emitError(UnknownLoc::get(module.getContext()))
        << "expected a model in the graph dialect, with a body of one block";
    return nullptr;
  }
  setBackends(module, {});
  PassManager passes(module.getContext());
  buildSimplifyPipeline(passes);
  return succeeded(passes.run(module)) ? *module.getOps<func::FuncOp>().begin()
                                       : nullptr;
}

static void appendResults(func::FuncOp method, ArrayRef<Value> values) {
  Operation *terminator = method.front().getTerminator();
  terminator->insertOperands(terminator->getNumOperands(), values);
  SmallVector<DictionaryAttr> attributes;
  method.getAllResultAttrs(attributes);
  // Longer than the model's own names, and so unlike them.
  std::string prefix = "tap";
  for (DictionaryAttr each : attributes)
    if (auto name = each.getAs<StringAttr>(graph::GraphDialect::kNameAttrName))
      prefix.resize(std::max(prefix.size(), name.size()), '_');
  Builder builder(method.getContext());
  for (size_t index = 0; index < values.size(); ++index)
    attributes.push_back(builder.getDictionaryAttr(
        builder.getNamedAttr(graph::GraphDialect::kNameAttrName,
                             builder.getStringAttr(prefix + Twine(index)))));
  method.setType(builder.getFunctionType(method.getArgumentTypes(),
                                         terminator->getOperandTypes()));
  method.setAllResultAttrs(attributes);
}

static FailureOr<llvm::json::Object> measure(ModuleOp module,
                                             runtime::Module &program,
                                             const runtime::Method &method,
                                             const SampleOptions &options,
                                             Location loc) {
  func::FuncOp model = prepare(module);
  if (!model)
    return failure();
  size_t outputCount = graph::getOutputs(model).size();
  llvm::SetVector<Value> taps;
  OutputErrors outputs(model);
  // A run with the model's values must not disturb the state of the others.
  std::optional<runtime::Module> twin;
  if (program.getMemoryNeeds().state > 0) {
    runtime::Result<runtime::Module> shared = program.share();
    if (!shared.ok())
      return emitError(loc) << Twine(shared.status().message());
    twin.emplace(std::move(*shared));
  }
  LayerErrors layers(program, twin ? *twin : program, method,
                     findProbes(model, method, program.getSession(), taps));
  appendResults(model, taps.getArrayRef());
  std::unique_ptr<runtime::Module> reference = compileForHost(module);
  if (!reference)
    return failure();

  runtime::Method tapped = reference->getProgram().getMethod(0);
  FailureOr<PortMap> ports = PortMap::create(tapped, outputCount, method, loc);
  if (failed(ports))
    return failure();
  FailureOr<Samples> samples = Samples::open(options, tapped, loc);
  if (failed(samples))
    return failure();
  Progress progress("comparing", samples->size());
  for (size_t index = 0; index < samples->size(); ++index) {
    FailureOr<Sample> sample = samples->read(index, tapped);
    if (failed(sample))
      return failure();
    if (samples->startsSequence(index)) {
      reference->getSession().resetState();
      layers.resetState();
    }
    auto expected = reference->run(tapped, sample->inputs);
    runtime::Result<Sample> inputs = ports->toProgramInputs(*sample);
    if (!expected.ok() || !inputs.ok())
      return samples->emitError(index) << Twine(
                 (inputs.ok() ? expected.status() : inputs.status()).message());
    auto actual =
        layers.add(inputs->inputs, ArrayRef(*expected).drop_front(outputCount));
    if (!actual.ok())
      return samples->emitError(index) << Twine(actual.status().message());
    outputs.add(*expected, ports->toModelOutputs(*actual));
    progress.advance();
  }
  return describeComparison(method.getName(), samples->size(),
                            outputs.getResults(), layers.getResults());
}

FailureOr<llvm::json::Object> compare(const CompareOptions &options,
                                      raw_ostream &diagnostics) {
  UserContext user(diagnostics);
  MLIRContext &context = user.context;
  Location loc = UnknownLoc::get(&context);

  Progress progress("compiling the float model");
  FailureOr<std::unique_ptr<runtime::Module>> program =
      loadProgram(options.program, loc);
  if (failed(program))
    return failure();
  FailureOr<runtime::Method> method =
      chooseMethod((*program)->getProgram(), options.models, loc);
  if (failed(method))
    return failure();
  OwningOpRef<ModuleOp> module = importFor(*method, options.models, &context);
  if (!module)
    return failure();
  return measure(*module, **program, *method, options.samples, loc);
}

} // namespace mlir::precast
