#include "compiler/import/Models.h"

#include "compiler/import/StatePairs.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Methods.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

using Dims = std::map<std::string, std::vector<int64_t>>;

static StringRef getMethodName(const ModelFile &file) {
  return file.method.empty() ? kDefaultMethod : StringRef(file.method);
}

namespace {
/// Imports the variants of one model.
class ModelImporter {
public:
  ModelImporter(const ModelOptions &models, const ModelFile &file,
                ImportOptions common, MLIRContext *context)
      : models(models), file(file), options(std::move(common)),
        builder(context) {}

  /// Adds to `usedDims` each key of `models.dims` that the model has.
  LogicalResult appendTo(ModuleOp module, std::set<std::string> &usedDims);

private:
  /// What `name` is called within this model; nothing if it is for another.
  std::optional<std::string> localize(StringRef name) const;
  LogicalResult chooseCuts();
  /// Adds to `foreign` the dims that the model does not have.
  OwningOpRef<ModuleOp> import(std::set<std::string> &foreign);
  LogicalResult appendVariant(ModuleOp imported, const Dims &varying,
                              ModuleOp module);
  bool advance(const Dims &varying);

  InFlightDiagnostic emitError() {
    return mlir::emitError(builder.getUnknownLoc());
  }

  const ModelOptions &models;
  const ModelFile &file;
  ImportOptions options;
  Builder builder;
  int64_t variantCount = 0;
};
} // namespace

std::optional<std::string> ModelImporter::localize(StringRef name) const {
  for (const ModelFile &each : models.files)
    if (StringRef rest = name;
        (models.files.size() > 1 || !each.method.empty()) &&
        rest.consume_front(getMethodName(each)) && rest.consume_front("/"))
      return &each == &file ? std::optional(rest.str()) : std::nullopt;
  return name.str();
}

LogicalResult ModelImporter::chooseCuts() {
  for (const std::string &tensor : models.outputTensors) {
    std::optional<std::string> own = localize(tensor);
    if (own == tensor && models.files.size() > 1)
      return emitError() << "with several models, --output takes "
                            "METHOD/TENSOR, found "
                         << tensor;
    if (own)
      options.outputs.push_back(*own);
  }
  return success();
}

OwningOpRef<ModuleOp> ModelImporter::import(std::set<std::string> &foreign) {
  ImportOptions lenient = options;
  if (models.files.size() > 1)
    lenient.onForeignDim = [&](StringRef name) { foreign.emplace(name); };
  ScopedDiagnosticHandler sayWhere(
      builder.getContext(), [&](Diagnostic &diagnostic) {
        std::string where;
        if (models.files.size() > 1)
          where = " " + getMethodName(file).str() + "=" + file.path;
        if (variantCount > 0)
          for (const auto &[name, extent] : options.dims)
            where += " --dim " + name + "=" + std::to_string(extent);
        if (!where.empty())
          diagnostic.attachNote(builder.getUnknownLoc())
              << "while reading" << (models.files.size() > 1 ? "" : " with")
              << where;
        return failure();
      });
  return importModel(file.path, lenient, builder.getContext());
}

LogicalResult ModelImporter::appendVariant(ModuleOp imported,
                                           const Dims &varying,
                                           ModuleOp module) {
  Block::OpListType &ops = imported.getBody()->getOperations();
  if (models.files.size() == 1 && file.method.empty() && varying.empty()) {
    // MLIR text may have any methods, under their own names.
    module->setAttrs(imported->getAttrDictionary());
    module->setLoc(imported.getLoc());
    module.getBody()->getOperations().splice(module.end(), ops);
    return success();
  }
  auto function = dyn_cast<func::FuncOp>(ops.front());
  if (!function || !llvm::hasSingleElement(ops))
    return emitError() << '"' << file.path
                       << "\" must hold one function to be a named method";
  std::string name = getMethodName(file).str();
  if (!varying.empty()) {
    NamedAttrList dims;
    for (const std::string &dim : llvm::make_first_range(varying))
      dims.set(dim, builder.getI64IntegerAttr(options.dims.at(dim)));
    graph::setVariant(function, name, dims.getDictionary(builder.getContext()));
    name += "." + std::to_string(variantCount++);
  }
  function.setName(name);
  function->moveBefore(module.getBody(), module.end());
  return success();
}

/// Steps to the next combination of extents, if there is one.
bool ModelImporter::advance(const Dims &varying) {
  for (const auto &[name, extents] : llvm::reverse(varying)) {
    int64_t &extent = options.dims.at(name);
    auto next = llvm::upper_bound(extents, extent);
    extent = next == extents.end() ? extents.front() : *next;
    if (next != extents.end())
      return true;
  }
  return false;
}

LogicalResult ModelImporter::appendTo(ModuleOp module,
                                      std::set<std::string> &usedDims) {
  // For each name within the model, its key. The method's own comes first.
  std::map<std::string, std::string> keys;
  for (const std::string &key : llvm::make_first_range(models.dims))
    if (std::optional<std::string> name = localize(key);
        name && (name != key || !keys.count(*name)))
      keys[*name] = key;
  for (const auto &[name, key] : keys)
    options.dims[name] = models.dims.at(key).front();

  std::set<std::string> foreign;
  OwningOpRef<ModuleOp> imported =
      succeeded(chooseCuts()) ? import(foreign) : nullptr;
  if (!imported)
    return failure();
  Dims varying;
  int64_t count = 1;
  for (const auto &[name, key] : keys) {
    if (foreign.count(name)) {
      options.dims.erase(name);
      continue;
    }
    usedDims.insert(key);
    const std::vector<int64_t> &extents = models.dims.at(key);
    if (extents.size() > 1)
      varying[name] = extents;
    count *= int64_t(extents.size());
    if (count > kMaxVariants)
      return emitError() << "--dim asks for more than " << kMaxVariants
                         << " variants of " << getMethodName(file)
                         << "; list fewer extents";
  }

  if (failed(appendVariant(*imported, varying, module)))
    return failure();
  while (advance(varying)) {
    foreign.clear();
    imported = import(foreign);
    // An axis may be fixed at one of the extents that another model takes.
    if (!imported ||
        (foreign.empty() && failed(appendVariant(*imported, varying, module))))
      return failure();
  }
  return success();
}

static OwningOpRef<ModuleOp> importAll(const ModelOptions &models,
                                       const ImportOptions &common,
                                       MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  std::set<std::string> usedDims, methods;
  for (const ModelFile &file : models.files) {
    if (!methods.emplace(getMethodName(file)).second) {
      emitError(loc) << "two models are the method " << getMethodName(file);
      return nullptr;
    }
    if (failed(ModelImporter(models, file, common, context)
                   .appendTo(*module, usedDims)))
      return nullptr;
  }
  for (const std::string &key : llvm::make_first_range(models.dims))
    if (!usedDims.count(key)) {
      emitError(loc) << "--dim names \"" << key
                     << "\", which applies to the inputs of no model";
      return nullptr;
    }
  if (failed(graph::verifyStates(*module)))
    return nullptr;
  return module;
}

/// Gives each state the first initial values that any method has for it.
static LogicalResult joinInitialValues(ArrayRef<graph::StateUse> uses) {
  Location loc = UnknownLoc::get(uses.front().name.getContext());
  auto given = llvm::filter_to_vector(
      uses, [](const graph::StateUse &use) { return use.getInitial(); });
  if (given.empty() || uses.size() == 1)
    return success();
  TypedAttr initial = given.front().getInitial();
  FailureOr<graph::ConstantData> first = graph::evaluate(initial, loc);
  for (const graph::StateUse &use : ArrayRef(given).drop_front()) {
    FailureOr<graph::ConstantData> own =
        succeeded(first) ? graph::evaluate(use.getInitial(), loc)
                         : FailureOr<graph::ConstantData>();
    if (failed(own))
      return failure();
    if (own->getBytes() == first->getBytes())
      continue;
    emitWarning(loc) << "the models start the state \"" << use.name.getValue()
                     << "\" with different values; those of the first are used";
    break;
  }
  for (const graph::StateUse &use : uses)
    use.setInitial(initial);
  return success();
}

OwningOpRef<ModuleOp> importModels(const ModelOptions &models,
                                   const ImportOptions &common,
                                   Coverage coverage, MLIRContext *context) {
  if (models.files.empty() ||
      (models.files.size() > 1 && !common.aimetEncodings.empty())) {
    emitError(UnknownLoc::get(context))
        << (models.files.empty() ? "there is no model"
                                 : "--aimet-encodings is for a single model");
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = importAll(models, common, context);
  if (!module)
    return nullptr;
  if (auto states = graph::getStates(*module);
      !states.empty() && models.files.size() > 1) {
    // A model that only reads one of these took it for a constant.
    ImportOptions sharing = common;
    for (StringAttr name : states.keys())
      sharing.sharedStates.insert(name.str());
    module = importAll(models, sharing, context);
  }
  if (!module ||
      failed(bindStatePairs(*module, models.states,
                            coverage == Coverage::WholeProgram)) ||
      failed(graph::verifyStates(*module)))
    return nullptr;
  for (const auto &[name, uses] : graph::getStates(*module))
    if (failed(joinInitialValues(uses)))
      return nullptr;
  return module;
}

} // namespace mlir::precast
