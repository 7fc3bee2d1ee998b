#include "compiler/quantize/RecipeFile.h"

#include "compiler/quantize/Equalization.h"
#include "compiler/quantize/Ranges.h"
#include "compiler/quantize/RecipeArrays.h"
#include "compiler/support/Json.h"
#include "compiler/support/PendingFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace mlir::precast {

namespace json = llvm::json;

static constexpr StringLiteral kFormat = "precast-encodings";
static constexpr int64_t kVersion = 1;
/// In the list of layers: as the overrides and the scheme say.
static constexpr StringLiteral kDefault = "default";

std::string getRecipeArraysPath(StringRef path) {
  path.consume_back_insensitive(".json");
  return (path + ".npz").str();
}

static bool isLayer(Value value) {
  Operation *op = value.getDefiningOp();
  return op && (Layer::get(op) || isTableLookup(op));
}

/// On one line, with digits enough to give the same floats again.
static void writeTensor(const TensorRecipe &tensor, raw_ostream &stream) {
  auto format = [](Interval range) {
    constexpr float kMax = std::numeric_limits<float>::max();
    return llvm::format("[%.9g, %.9g]", std::max(range.min, -kMax),
                        std::min(range.max, kMax));
  };
  stream << "{\"range\": " << format(tensor.range)
         << ", \"observed\": " << format(tensor.observed) << '}';
}

static void writeJson(const Recipe &recipe, const NodeNames &names, uint64_t id,
                      raw_ostream &stream) {
  llvm::StringMap<StringRef> named;
  json::OStream out(stream, /*IndentSize=*/2);
  out.objectBegin();
  out.attribute("format", kFormat);
  out.attribute("version", kVersion);
  out.attribute("id", llvm::utohexstr(id, /*LowerCase=*/true));
  out.attribute("scheme", recipe.scheme->name);
  out.attribute("group_size", recipe.groupSize);
  out.attributeArray("overrides", [&] {
    for (const Override &each : recipe.overrides)
      if (Value value = names.find(each.nodes); value && isLayer(value))
        named[each.nodes] =
            recipe.getPrecision(value.getDefiningOp(), names).name;
      else
        out.value(json::Object{{"nodes", each.nodes},
                               {"precision", each.precision->name}});
  });
  out.attributeObject("layers", [&] {
    for (Value value : llvm::make_filter_range(names.getValues(), isLayer))
      out.attribute(
          names.get(value),
          named.try_emplace(names.get(value), kDefault).first->second);
  });
  out.attributeObject("tensors", [&] {
    for (Value value : names.getValues())
      if (auto tensor = recipe.tensors.find(names.get(value));
          tensor != recipe.tensors.end()) {
        out.attributeBegin(tensor->first());
        out.rawValue(
            [&](raw_ostream &raw) { writeTensor(tensor->second, raw); });
        out.attributeEnd();
      }
  });
  out.objectEnd();
  stream << '\n';
}

LogicalResult saveRecipe(const Recipe &recipe, ModuleOp module,
                         const std::string &path) {
  NodeNames names(module);
  PendingFile file(path, module.getContext());
  if (failed(file.open()))
    return failure();
  FailureOr<uint64_t> id = saveLayers(recipe, names, getRecipeArraysPath(path),
                                      UnknownLoc::get(module.getContext()));
  if (failed(id))
    return failure();
  writeJson(recipe, names, *id, file.getStream());
  return success(succeeded(file.close()) && succeeded(file.move()));
}

namespace {
/// Reads the JSON, and says in one error where it is wrong.
class RecipeReader {
public:
  RecipeReader(ModuleOp module, StringRef path)
      : module(module), names(module), path(path),
        loc(UnknownLoc::get(module.getContext())) {}

  FailureOr<Recipe> read(const json::Value &root);

private:
  InFlightDiagnostic fail() const { return emitError(loc) << path << ": "; }
  const json::Object *getObject(const json::Value *value, const Twine &what,
                                ArrayRef<StringRef> keys = {});
  const Precision *getPrecision(const json::Value *value, const Twine &what);
  FailureOr<Interval> getInterval(const json::Value *value, const Twine &what);
  LogicalResult readOverrides(const json::Value *list, Recipe &recipe);
  LogicalResult readLayers(const json::Value *table, Recipe &recipe);
  LogicalResult readTensors(const json::Value *table, Recipe &recipe);

  ModuleOp module;
  NodeNames names;
  StringRef path;
  Location loc;
};
} // namespace

/// With `keys`, any other is a slip that must not pass in silence.
const json::Object *RecipeReader::getObject(const json::Value *value,
                                            const Twine &what,
                                            ArrayRef<StringRef> keys) {
  const json::Object *object = value ? value->getAsObject() : nullptr;
  if (!object)
    return fail() << what << " must be an object", nullptr;
  for (const auto *entry : json::sortedElements(*object))
    if (!keys.empty() && !llvm::is_contained(keys, StringRef(entry->first)))
      return fail() << what << " has the unknown key \"" << entry->first.str()
                    << "\"; there are: " << llvm::join(keys, ", "),
             nullptr;
  return object;
}

const Precision *RecipeReader::getPrecision(const json::Value *value,
                                            const Twine &what) {
  if (const Precision *found =
          findPrecision(value ? value->getAsString().value_or("") : ""))
    return found;
  InFlightDiagnostic error = fail() << what << " must be one of:";
  for (const Precision &precision : kPrecisions)
    error << ' ' << precision.name;
  return nullptr;
}

FailureOr<Interval> RecipeReader::getInterval(const json::Value *value,
                                              const Twine &what) {
  std::vector<double> ends;
  json::Path::Root root;
  if (!value || !json::fromJSON(*value, ends, root) || ends.size() != 2 ||
      ends[0] > ends[1] || !std::isfinite(float(ends[0])) ||
      !std::isfinite(float(ends[1])))
    return fail() << what << " must be [least, greatest]";
  Interval range;
  range.include(Interval{float(ends[0]), float(ends[1])});
  return range;
}

LogicalResult RecipeReader::readOverrides(const json::Value *list,
                                          Recipe &recipe) {
  if (!list)
    return success();
  if (!list->getAsArray())
    return fail() << "\"overrides\" must be a list";
  for (const json::Value &item : *list->getAsArray()) {
    const json::Object *entry =
        getObject(&item, "an override", {"nodes", "precision"});
    if (!entry)
      return failure();
    StringRef nodes = entry->getString("nodes").value_or("");
    if (nodes.empty() || llvm::none_of(names.getValues(), [&](Value value) {
          return value.getDefiningOp() &&
                 names.matches(nodes, value.getDefiningOp());
        }))
      return fail() << "an override's \"nodes\" must match a node, and \""
                    << nodes << "\" does not";
    const Precision *precision = getPrecision(
        entry->get("precision"), "the precision of \"" + nodes + "\"");
    if (!precision)
      return failure();
    recipe.overrides.push_back({nodes.str(), precision});
  }
  return success();
}

LogicalResult RecipeReader::readLayers(const json::Value *table,
                                       Recipe &recipe) {
  const json::Object *layers = table ? getObject(table, "\"layers\"") : nullptr;
  if (!layers)
    return failure(table);
  for (const auto *entry : json::sortedElements(*layers)) {
    StringRef name = entry->first;
    if (Value value = names.find(name); !value || !isLayer(value))
      return fail() << "this model has no layer \"" << name << '"';
    if (entry->second.getAsString() == kDefault)
      continue;
    const Precision *precision =
        getPrecision(&entry->second, "the precision of \"" + name + "\"");
    if (!precision)
      return failure();
    recipe.overrides.push_back({name.str(), precision});
  }
  return success();
}

LogicalResult RecipeReader::readTensors(const json::Value *table,
                                        Recipe &recipe) {
  const json::Object *tensors =
      table ? getObject(table, "\"tensors\"") : nullptr;
  if (!tensors)
    return failure(table);
  for (const auto *entry : json::sortedElements(*tensors)) {
    std::string what = "tensor \"" + entry->first.str() + '"';
    if (!names.find(entry->first))
      return fail() << "this model has no " << what;
    const json::Object *tensor =
        getObject(&entry->second, what, {"range", "observed"});
    if (!tensor)
      return failure();
    FailureOr<Interval> range =
        getInterval(tensor->get("range"), "the range of " + what);
    FailureOr<Interval> observed =
        succeeded(range) && tensor->get("observed")
            ? getInterval(tensor->get("observed"),
                          "what was observed of " + what)
            : range;
    if (failed(observed))
      return failure();
    // A range too wide to encode keeps its ops in float, as a mask does.
    observed->include(isEncodable(*range) ? Interval() : *range);
    recipe.tensors[entry->first] = {*observed, *range};
  }
  return success();
}

FailureOr<Recipe> RecipeReader::read(const json::Value &root) {
  const json::Object *top = root.getAsObject();
  if (!top || top->getString("format") != kFormat)
    return fail() << "this is not a file of Precast's encodings";
  if (int64_t version = top->getInteger("version").value_or(0);
      version != kVersion)
    return fail() << "it has version " << version
                  << ", but this compiler reads version " << kVersion;
  if (!getObject(&root, "it",
                 {"format", "version", "id", "scheme", "group_size",
                  "overrides", "layers", "tensors"}))
    return failure();

  Recipe recipe{getPrecision(top->get("scheme"), "\"scheme\""),
                QuantizeOptions().groupSize};
  if (!recipe.scheme)
    return failure();
  if (top->get("group_size"))
    recipe.groupSize = top->getInteger("group_size").value_or(0);
  if (recipe.groupSize < 1 || recipe.groupSize > kMaxGroupSize)
    return fail() << "\"group_size\" must be from 1 to " << kMaxGroupSize;
  if (failed(readOverrides(top->get("overrides"), recipe)) ||
      failed(readLayers(top->get("layers"), recipe)) ||
      failed(readTensors(top->get("tensors"), recipe)))
    return failure();
  if (!top->get("id"))
    return recipe;

  uint64_t id = 0;
  if (top->getString("id").value_or("").getAsInteger(16, id))
    return fail() << "\"id\" must be hexadecimal digits";
  if (failed(loadLayers(recipe, names, getRecipeArraysPath(path), id, loc)))
    return failure();
  if (StringRef name = findUnbalancedLayer(module, recipe, names);
      !name.empty())
    return fail() << "the factors of \"" << name
                  << "\" would change the meaning of this model";
  return recipe;
}

FailureOr<Recipe> loadRecipe(ModuleOp module, const std::string &path) {
  Location loc = UnknownLoc::get(module.getContext());
  FailureOr<json::Value> root = readJsonFile(path, loc);
  if (failed(root))
    return failure();
  return RecipeReader(module, path).read(*root);
}

} // namespace mlir::precast
