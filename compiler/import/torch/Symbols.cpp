#include "compiler/import/torch/Symbols.h"

#include "runtime/extensions/Spelling.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast::torch {

static StringRef getFormula(Json size) {
  return size["as_expr"]["expr_str"].getString();
}

/// Empty for a constant.
static StringRef getFirstSymbol(Json size) {
  return getFormula(size).split("Symbol('").second.split('\'').first;
}

/// `size`, where its one symbol is `value`.
static MaybeInt evaluateAt(Json size, int64_t value) {
  MaybeExtent result = evaluateFormula(getFormula(size), [&](StringRef name) {
    return name == getFirstSymbol(size) ? MaybeExtent(value) : std::nullopt;
  });
  return result ? result->getConstant() : std::nullopt;
}

/// The values of its symbol that put `size` within `wanted`. A `Dim` can be
/// derived from another only as `a * other + b`.
static std::optional<DimRange> solve(Json size, DimRange wanted) {
  MaybeInt atZero = evaluateAt(size, 0), atOne = evaluateAt(size, 1);
  if (!atZero || !atOne)
    return std::nullopt;
  graph::Extent slope = graph::Extent(*atOne) - *atZero;
  DimRange roots(
      ceilDiv(graph::Extent(wanted.low) - *atZero, slope).getMax(),
      floorDiv(graph::Extent(wanted.high) - *atZero, slope).getMax());
  return slope.getMax() > 0 && roots.low <= roots.high ? std::optional(roots)
                                                       : std::nullopt;
}

MaybeExtent Symbols::evaluate(Json size) const {
  if (size["as_int"])
    return size["as_int"].getInt();
  return evaluateFormula(getFormula(size), [&](StringRef name) {
    auto found = values.find(name);
    return found == values.end() ? std::nullopt : MaybeExtent(found->second);
  });
}

std::optional<graph::Extents> Symbols::evaluateAll(Json sizes) const {
  graph::Extents shape;
  for (Json size : sizes.getItems()) {
    MaybeExtent extent = evaluate(size);
    if (!extent)
      return std::nullopt;
    shape.push_back(*extent);
  }
  return shape;
}

std::optional<graph::Shape> Symbols::evaluateAtMax(Json sizes) const {
  std::optional<graph::Extents> extents = evaluateAll(sizes);
  if (!extents)
    return std::nullopt;
  return llvm::map_to_vector<4>(*extents,
                                std::mem_fn(&graph::Extent::evaluateAtMax));
}

void Symbols::learn(Json size, const graph::Extent &extent) {
  if (getFormula(size).starts_with("Symbol("))
    values.try_emplace(getFirstSymbol(size), extent);
}

std::pair<int64_t, int64_t> Symbols::getRange(Json size) const {
  Json range = program["range_constraints"][getFirstSymbol(size)];
  return {range["min_val"].getInt().value_or(INT64_MIN),
          range["max_val"].getInt().value_or(INT64_MAX)};
}

void Symbols::addPlaces(Json input) {
  Json graph = program["graph_module"]["graph"];
  StringRef name = getValueName(input);
  if (input["as_sym_int"])
    places.push_back({name.str(), graph["sym_int_values"][name], false});
  for (auto [axis, size] :
       llvm::enumerate(graph["tensor_values"][name]["sizes"].getItems()))
    places.push_back({(name + ":" + Twine(axis)).str(), size, true});
}

/// The first place that has the symbol alone tells a user more than "s77" does.
std::string Symbols::getName(StringRef symbol) const {
  for (const Place &place : places)
    if (getFirstSymbol(place.size) == symbol &&
        getFormula(place.size).starts_with("Symbol("))
      return place.name;
  return symbol.str();
}

/// `--dim` may bound the result of one whose size depends on the data.
bool Symbols::isNode(StringRef name) const {
  Json sizes = program["graph_module"]["graph"]["tensor_values"][name]["sizes"];
  return llvm::any_of(sizes.getItems(), [](Json size) {
    return getFirstSymbol(size).starts_with("u");
  });
}

LogicalResult Symbols::assign(StringRef name, DimRange given, Location loc) {
  std::string choices;
  runtime::Suggestion suggestion(name);
  for (const Place &place : places) {
    StringRef symbol = getFirstSymbol(place.size);
    if (symbol.empty() && name == place.name &&
        DimRange(place.size["as_int"].getInt().value_or(-1)) == given)
      return success();
    if (symbol.empty())
      continue;
    choices += (choices.empty() ? "\"" : ", \"") + place.name + '"';
    suggestion.consider(place.name);
    if (name != place.name && name != symbol)
      continue;
    // `checkPlaces` finds a place that no value of its symbol can satisfy.
    std::optional<DimRange> roots =
        name == symbol ? given : solve(place.size, given);
    if (roots && ranges.try_emplace(symbol, *roots).first->second != *roots)
      return emitError(loc)
             << "--dim " << name << '=' << given.str()
             << " contradicts another --dim; both set " << symbol;
    return success();
  }
  if (isNode(name))
    return success();
  if (options->onForeignDim) {
    options->onForeignDim(name);
    return success();
  }
  return emitError(loc) << "--dim names \"" << name
                        << "\", but the model's inputs have "
                        << (choices.empty() ? "no symbolic dimensions"
                                            : "only " + choices)
                        << suggestion.str();
}

LogicalResult Symbols::checkPlaces(Location loc) {
  std::string flags;
  llvm::StringSet<> open;
  for (const Place &place : places) {
    StringRef symbol = getFirstSymbol(place.size);
    if (symbol.empty())
      continue;
    auto [min, max] = getRange(place.size);
    // It records 2 for a size that it assumed not to be 0 or 1.
    if (min <= 2 && place.isExtent)
      min = 0;
    auto given = options->dims.find(place.name);
    bool isGiven = given != options->dims.end();
    if (!isGiven && min >= 0 && max <= graph::kMaxElements &&
        llvm::none_of(places, [&](const Place &other) {
          return getFirstSymbol(other.size) == symbol &&
                 options->dims.count(other.name);
        }))
      ranges.try_emplace(
          symbol, std::min(std::max<int64_t>(min, place.isExtent), max), max);
    auto found = ranges.find(symbol);
    if (found != ranges.end()) {
      DimRange range = found->second;
      values.try_emplace(symbol, options->getExtent(getName(symbol), range));
      if ((min > 2 && range.low < min) || range.high > max)
        return emitError(loc) << symbol << ", which sets " << place.name
                              << ", was exported for "
                              << (range.high > max ? "at most " : "at least ")
                              << (range.high > max ? max : min) << ", not "
                              << (range.high > max ? range.high : range.low);
    }
    MaybeExtent value = evaluate(place.size);
    if (isGiven && (!value || value->getMin() < given->second.low ||
                    value->getMax() > given->second.high))
      return emitError(loc)
             << place.name << " cannot be " << given->second.str() << ": it is "
             << getFormula(place.size);
    if (!value && place.isExtent && open.insert(symbol).second)
      flags += " --dim " + place.name + "=N";
  }
  if (flags.empty())
    return success();
  return emitError(loc)
         << "the model's inputs leave extents open; choose them, "
            "as INPUT:AXIS, with"
         << flags << ", where N may be LO..HI";
}

/// The exporter followed only the paths that these conditions select.
LogicalResult Symbols::requireGuards(graph::Builder &builder) const {
  auto lookup = [&](StringRef name) {
    auto place = llvm::find_if(
        places, [&](const Place &each) { return each.name == name; });
    return place == places.end() ? std::nullopt : evaluate(place->size);
  };
  for (Json guard : program["guards_code"].getItems())
    if (MaybeExtent holds = evaluateFormula(guard.getString(), lookup);
        holds && failed(builder.require(
                     *holds, 1,
                     "the model was exported on the condition that " +
                         guard.getString() +
                         (holds->varies() ? "" : ", which --dim breaks"))))
      return failure();
  return success();
}

FailureOr<Symbols> Symbols::bind(Json program, ArrayRef<Json> inputs,
                                 const ImportOptions &options, Location loc) {
  Symbols symbols(program, options);
  for (Json input : inputs)
    symbols.addPlaces(input);
  for (const auto &[name, range] : options.dims)
    if (failed(symbols.assign(name, range, loc)))
      return failure();
  if (failed(symbols.checkPlaces(loc)))
    return failure();
  return symbols;
}

} // namespace mlir::precast::torch
