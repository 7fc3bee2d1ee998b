#include "compiler/import/torch/Symbols.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::precast::torch {

static StringRef getFormula(Json size) {
  return size["as_expr"]["expr_str"].getString();
}

/// Empty for a constant.
static StringRef getFirstSymbol(Json size) {
  return getFormula(size).split("Symbol('").second.split('\'').first;
}

/// The value of its symbol that makes `size` equal `wanted`. A `Dim` can be
/// derived from another only as `a * other + b`.
static MaybeInt solve(Json size, int64_t wanted) {
  auto evaluateAt = [&](int64_t value) {
    return evaluateFormula(getFormula(size), [&](StringRef name) {
      return name == getFirstSymbol(size) ? MaybeInt(value) : std::nullopt;
    });
  };
  MaybeInt atZero = evaluateAt(0), atOne = evaluateAt(1);
  if (!atZero || !atOne)
    return std::nullopt;
  MaybeInt slope = llvm::checkedSub(*atOne, *atZero);
  MaybeInt rise = llvm::checkedSub(wanted, *atZero);
  if (!slope || !rise || *slope < 1 || evaluateAt(*rise / *slope) != wanted)
    return std::nullopt;
  return *rise / *slope;
}

MaybeInt Symbols::evaluate(Json size) const {
  if (size["as_int"])
    return size["as_int"].getInt();
  return evaluateFormula(getFormula(size), [&](StringRef name) {
    auto found = values.find(name);
    return found == values.end() ? std::nullopt : MaybeInt(found->second);
  });
}

std::optional<graph::Shape> Symbols::evaluateAll(Json sizes) const {
  graph::Shape shape;
  for (Json size : sizes.getItems()) {
    MaybeInt extent = evaluate(size);
    if (!extent)
      return std::nullopt;
    shape.push_back(*extent);
  }
  return shape;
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

LogicalResult Symbols::assign(StringRef name, int64_t value,
                              const ImportOptions &options, Location loc) {
  std::string choices;
  for (const Place &place : places) {
    StringRef symbol = getFirstSymbol(place.size);
    if (symbol.empty() && name == place.name && evaluate(place.size) == value)
      return success();
    if (symbol.empty())
      continue;
    choices += (choices.empty() ? "\"" : ", \"") + place.name + '"';
    if (name != place.name && name != symbol)
      continue;
    // `checkPlaces` finds a place that no value of its symbol can satisfy.
    MaybeInt root = name == symbol ? value : solve(place.size, value);
    if (root && values.try_emplace(symbol, *root).first->second != *root)
      return emitError(loc)
             << "--dim " << name << '=' << value
             << " contradicts another --dim; both set " << symbol;
    return success();
  }
  if (options.onForeignDim) {
    options.onForeignDim(name);
    return success();
  }
  return emitError(loc) << "--dim names \"" << name
                        << "\", but the model's inputs have "
                        << (choices.empty() ? "no symbolic dimensions"
                                            : "only " + choices);
}

LogicalResult Symbols::checkPlaces(const ImportOptions &options,
                                   Location loc) const {
  std::string flags;
  llvm::StringSet<> open;
  for (const Place &place : places) {
    StringRef symbol = getFirstSymbol(place.size);
    MaybeInt value = evaluate(place.size);
    if (auto given = options.dims.find(place.name);
        !symbol.empty() && given != options.dims.end() &&
        value != given->second)
      return emitError(loc) << place.name << " cannot be " << given->second
                            << ": it is " << getFormula(place.size);
    if (!value && place.isExtent && open.insert(symbol).second)
      flags += " --dim " + place.name + "=N";
    if (!values.contains(symbol))
      continue;
    auto [min, max] = getRange(place.size);
    // It records 2 for a size that it assumed not to be 0 or 1.
    if (int64_t root = values.at(symbol); (min > 2 && root < min) || root > max)
      return emitError(loc)
             << symbol << ", which sets " << place.name << ", was exported for "
             << (root > max ? "at most " : "at least ")
             << (root > max ? max : min) << ", not " << root;
  }
  if (flags.empty())
    return success();
  return emitError(loc)
         << "the model's inputs leave extents open; choose them, "
            "as INPUT:AXIS, with"
         << flags;
}

/// The exporter followed only the paths that these conditions select.
LogicalResult Symbols::checkGuards(Location loc) const {
  auto lookup = [&](StringRef name) {
    auto place = llvm::find_if(
        places, [&](const Place &each) { return each.name == name; });
    return place == places.end() ? std::nullopt : evaluate(place->size);
  };
  for (Json guard : program["guards_code"].getItems())
    if (evaluateFormula(guard.getString(), lookup) == 0)
      return emitError(loc) << "the model was exported on the condition that "
                            << guard.getString() << ", which --dim breaks";
  return success();
}

FailureOr<Symbols> Symbols::bind(Json program, ArrayRef<Json> inputs,
                                 const ImportOptions &options, Location loc) {
  Symbols symbols(program);
  for (Json input : inputs)
    symbols.addPlaces(input);
  for (const auto &[name, value] : options.dims)
    if (failed(symbols.assign(name, value, options, loc)))
      return failure();
  if (failed(symbols.checkPlaces(options, loc)) ||
      failed(symbols.checkGuards(loc)))
    return failure();
  return symbols;
}

} // namespace mlir::precast::torch
