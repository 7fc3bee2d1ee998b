#include "compiler/import/Variants.h"

#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Methods.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

StringRef getMethodName(const ModelFile &file) {
  return file.method.empty() ? kDefaultMethod : StringRef(file.method);
}

/// By the name that a dimension has within the model.
using Choices = std::map<std::string, std::vector<DimRange>>;

/// One extent for each in a range, though never many more than can be compiled.
/// A range from 0 bounds a cache or a result, which no input's shape picks.
static Choices listExtents(const Choices &choices) {
  Choices listed;
  for (const auto &[name, ranges] : choices) {
    std::set<DimRange> extents;
    for (DimRange range : ranges) {
      if (range.low == 0)
        extents.insert(range);
      else
        for (int64_t step = 0;
             step <= std::min(range.high - range.low, kMaxVariants); ++step)
          extents.emplace(range.low + step);
    }
    listed[name].assign(extents.begin(), extents.end());
  }
  return listed;
}

namespace {
/// Imports the variants of one model.
class ModelImporter {
public:
  ModelImporter(const ModelOptions &models, const ModelFile &file,
                ImportOptions common, MLIRContext *context)
      : models(models), file(file), options(std::move(common)),
        builder(context) {}

  LogicalResult appendTo(ModuleOp module, std::set<std::string> &usedDims);

private:
  struct Variant {
    OwningOpRef<ModuleOp> module;
    /// What tells it from the others.
    std::map<std::string, DimRange> dims;
  };

  /// What `name` is called within this model; nothing if it is for another.
  std::optional<std::string> localize(StringRef name) const;
  LogicalResult chooseCuts();
  OwningOpRef<ModuleOp> import(std::set<std::string> &unknown);
  bool fits(const Choices &choices) const;
  bool advance(const Choices &choices);
  void addWithSingleStep(Variant variant);
  LogicalResult importEach(Choices choices);
  LogicalResult importBest(const Choices &choices);
  LogicalResult moveInto(ModuleOp module);

  InFlightDiagnostic emitError() {
    return mlir::emitError(builder.getUnknownLoc());
  }

  const ModelOptions &models;
  const ModelFile &file;
  ImportOptions options;
  Builder builder;
  /// Dimensions that only other models have.
  std::set<std::string> foreign;
  std::vector<Variant> variants;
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

/// Adds to `unknown` the dims that the model does not have.
OwningOpRef<ModuleOp> ModelImporter::import(std::set<std::string> &unknown) {
  ImportOptions lenient = options;
  if (models.files.size() > 1)
    lenient.onForeignDim = [&](StringRef name) { unknown.emplace(name); };
  ScopedDiagnosticHandler sayWhere(
      builder.getContext(), [&](Diagnostic &diagnostic) {
        std::string where;
        if (models.files.size() > 1)
          where = " " + getMethodName(file).str() + "=" + file.path;
        if (!variants.empty())
          for (const auto &[name, range] : options.dims)
            where += " --dim " + name + "=" + range.str();
        if (!where.empty())
          diagnostic.attachNote(builder.getUnknownLoc())
              << "while reading" << (models.files.size() > 1 ? "" : " with")
              << where;
        return failure();
      });
  return importModel(file.path, lenient, builder.getContext());
}

bool ModelImporter::fits(const Choices &choices) const {
  int64_t count = 1;
  for (const auto &[name, ranges] : choices) {
    count *= foreign.count(name) ? 1 : int64_t(ranges.size());
    if (count > kMaxVariants)
      return false;
  }
  return true;
}

/// Steps to the next combination, if there is one.
bool ModelImporter::advance(const Choices &choices) {
  for (const auto &[name, ranges] : llvm::reverse(choices)) {
    DimRange &range = options.dims.at(name);
    auto next = llvm::upper_bound(ranges, range);
    range = next == ranges.end() ? ranges.front() : *next;
    if (next != ranges.end())
      return true;
  }
  return false;
}

/// The first extent of the first input that may be 1 or more.
static std::optional<graph::Extent> findStepCount(func::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    if (graph::isStateArgument(function, index) || !graph::isValidTensor(type))
      continue;
    for (const graph::Extent &extent :
         graph::getExtents(cast<RankedTensorType>(type)))
      if (!extent.getSymbolName().empty() && extent.getMin() == 1)
        return extent;
    break;
  }
  return std::nullopt;
}

/// A model with state mostly runs one step at a time, and other kernels suit
/// that than suit many steps.
void ModelImporter::addWithSingleStep(Variant variant) {
  auto function = dyn_cast<func::FuncOp>(variant.module->getBody()->front());
  std::optional<graph::Extent> steps;
  if (function && models.ranges == RangePolicy::Best &&
      !StringRef(file.path).ends_with_insensitive(".mlir") &&
      (!models.states.empty() || !graph::getStateUses(function).empty()))
    steps = findStepCount(function);
  if (steps) {
    ScopedDiagnosticHandler ignoreAll(builder.getContext(),
                                      [](Diagnostic &) {});
    std::string name = steps->getSymbolName().str();
    std::set<std::string> unknown;
    options.singleSymbol = name;
    Variant single{import(unknown), variant.dims};
    options.singleSymbol.clear();
    if (single.module) {
      single.dims[name] = 1;
      variant.dims[name] = {1, steps->getMax()};
      variants.push_back(std::move(single));
    }
  }
  variants.push_back(std::move(variant));
}

LogicalResult ModelImporter::importEach(Choices choices) {
  variants.clear();
  foreign.clear();
  for (const auto &[name, ranges] : choices)
    options.dims[name] = ranges.front();
  OwningOpRef<ModuleOp> imported = import(foreign);
  if (!imported)
    return failure();
  for (const std::string &name : foreign) {
    options.dims.erase(name);
    choices.erase(name);
  }
  if (!fits(choices))
    return emitError()
           << "--dim asks for more than " << kMaxVariants << " variants of "
           << getMethodName(file)
           << (models.ranges == RangePolicy::Variants
                   ? ", since a delegate needs one for each extent of a range"
                   : "")
           << "; list fewer extents";
  auto add = [&] {
    Variant variant{std::move(imported), {}};
    for (const auto &[name, ranges] : choices)
      if (ranges.size() > 1)
        variant.dims[name] = options.dims.at(name);
    addWithSingleStep(std::move(variant));
  };
  add();
  while (advance(choices)) {
    std::set<std::string> unknown;
    imported = import(unknown);
    if (!imported)
      return failure();
    // An axis may be fixed at one of the extents that another model takes.
    if (unknown.empty())
      add();
  }
  return success();
}

LogicalResult ModelImporter::importBest(const Choices &choices) {
  Choices listed = listExtents(choices);
  if (listed == choices)
    return importEach(choices);
  std::optional<Diagnostic> refusal;
  {
    ScopedDiagnosticHandler keepError(
        builder.getContext(), [&](Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
            return failure();
          // As text, since its arguments may point into the failed import.
          refusal.emplace(diagnostic.getLocation(), DiagnosticSeverity::Error)
              << diagnostic.str();
          for (Diagnostic &note : diagnostic.getNotes())
            refusal->attachNote(note.getLocation()) << note.str();
          return success();
        });
    if (succeeded(importEach(choices)))
      return success();
  }
  if (!refusal)
    return failure();
  if (!fits(listed)) {
    builder.getContext()->getDiagEngine().emit(std::move(*refusal));
    return failure();
  }
  if (failed(importEach(listed)))
    return failure();
  emitWarning(refusal->getLocation())
      << "compiling " << variants.size()
      << " static variants, since one function cannot serve the range: "
      << refusal->str();
  return success();
}

LogicalResult ModelImporter::moveInto(ModuleOp module) {
  if (Variant &only = variants.front();
      models.files.size() == 1 && file.method.empty() && only.dims.empty()) {
    // MLIR text may have any methods, under their own names.
    module->setAttrs((*only.module)->getAttrDictionary());
    module->setLoc(only.module->getLoc());
    module.getBody()->getOperations().splice(
        module.end(), only.module->getBody()->getOperations());
    return success();
  }
  for (auto [index, variant] : llvm::enumerate(variants)) {
    Block &ops = *variant.module->getBody();
    auto function = dyn_cast<func::FuncOp>(ops.front());
    if (!function || !llvm::hasSingleElement(ops))
      return emitError() << '"' << file.path
                         << "\" must hold one function to be a named method";
    std::string name = getMethodName(file).str();
    if (!variant.dims.empty()) {
      NamedAttrList dims;
      for (const auto &[dim, range] : variant.dims)
        dims.set(dim,
                 range.low == range.high
                     ? Attribute(builder.getI64IntegerAttr(range.low))
                     : builder.getDenseI64ArrayAttr({range.low, range.high}));
      graph::setVariant(function, name,
                        dims.getDictionary(builder.getContext()));
      name += "." + std::to_string(index);
    }
    function.setName(name);
    function->moveBefore(module.getBody(), module.end());
  }
  return success();
}

LogicalResult ModelImporter::appendTo(ModuleOp module,
                                      std::set<std::string> &usedDims) {
  // For each name within the model, its key. The method's own comes first.
  std::map<std::string, std::string> keys;
  for (const std::string &key : llvm::make_first_range(models.dims))
    if (std::optional<std::string> name = localize(key);
        name && (name != key || !keys.count(*name)))
      keys[*name] = key;
  Choices choices;
  for (const auto &[name, key] : keys)
    choices[name] = models.dims.at(key);
  if (models.ranges == RangePolicy::Variants)
    choices = listExtents(choices);
  if (failed(chooseCuts()) ||
      failed(models.ranges == RangePolicy::Best ? importBest(choices)
                                                : importEach(choices)))
    return failure();
  for (const auto &[name, key] : keys)
    if (!foreign.count(name))
      usedDims.insert(key);
  return moveInto(module);
}

LogicalResult importVariants(const ModelOptions &models, const ModelFile &file,
                             const ImportOptions &common, ModuleOp module,
                             std::set<std::string> &usedDims) {
  return ModelImporter(models, file, common, module.getContext())
      .appendTo(module, usedDims);
}

} // namespace mlir::precast
