#include "compiler/import/StatePairs.h"

#include "dialects/graph/GraphOps.h"
#include "dialects/graph/States.h"
#include "runtime/extensions/Spelling.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace mlir::precast {

using namespace graph;

/// If `name` matches `from`: `to`, with its star replaced by what that of
/// `from` stood for.
static std::optional<std::string> translate(StringRef name, StringRef from,
                                            StringRef to) {
  if (!from.contains('*') || !to.contains('*'))
    return name == from ? std::optional(to.str()) : std::nullopt;
  auto [prefix, suffix] = from.split('*');
  if (!name.consume_front(prefix) || !name.consume_back(suffix))
    return std::nullopt;
  return (to.split('*').first + name + to.split('*').second).str();
}

/// Empty unless it is a tensor that the caller gives or gets.
static StringRef getTensorName(DictionaryAttr port) {
  auto name =
      port ? port.getAs<StringAttr>(GraphDialect::kNameAttrName) : nullptr;
  return name && !port.contains(GraphDialect::kScalarAttrName) &&
                 !port.contains(kStateAttrName) &&
                 !port.contains(kNextStateAttrName)
             ? name.getValue()
             : StringRef();
}

namespace {
class PairBinder {
public:
  explicit PairBinder(const StatePair &pair) : pair(pair) {}

  LogicalResult bind(func::FuncOp function) {
    Builder builder(function);
    std::set<std::string> own;
    for (unsigned index : llvm::seq(function.getNumArguments())) {
      StringRef name = getTensorName(function.getArgAttrDict(index));
      if (name.empty())
        continue;
      inputs.emplace(name);
      if (!translate(name, pair.past, pair.present))
        continue;
      function.setArgAttr(index, kStateAttrName, builder.getUnitAttr());
      read.emplace(name);
      own.emplace(name);
    }
    for (unsigned index : llvm::seq(function.getNumResults())) {
      StringRef name = getTensorName(function.getResultAttrDict(index));
      if (name.empty())
        continue;
      outputs.emplace(name);
      std::optional<std::string> state =
          translate(name, pair.present, pair.past);
      if (!state)
        continue;
      StringAttr stateName = builder.getStringAttr(*state);
      function.setResultAttr(index, kNextStateAttrName, stateName);
      written.insert(*state);
      if (!own.count(*state) &&
          failed(function.insertArgument(
              function.getNumArguments(), function.getResultTypes()[index],
              builder.getDictionaryAttr(
                  {{GraphDialect::kNameAttrName, stateName},
                   {kStateAttrName, builder.getUnitAttr()}}),
              builder.getUnknownLoc())))
        return failure();
    }
    return success();
  }

  LogicalResult checkBothSides(Location loc) const {
    auto refuse = [&](StringRef role, StringRef name,
                      const std::set<std::string> &choices) -> LogicalResult {
      return emitError(loc) << "--state " << pair.past << '=' << pair.present
                            << ": there is no " << role << " \"" << name
                            << "\" among \"" << llvm::join(choices, "\", \"")
                            << '"' << runtime::suggest(name, choices);
    };
    for (const std::string &state : written)
      if (!read.count(state))
        return refuse("input", state, inputs);
    for (const std::string &state : read)
      if (!written.count(state))
        return refuse("output", *translate(state, pair.past, pair.present),
                      outputs);
    return read.empty() ? refuse("input", pair.past, inputs) : success();
  }

private:
  const StatePair &pair;
  /// States, and the ports that there were to choose from.
  std::set<std::string> read, written, inputs, outputs;
};
} // namespace

LogicalResult bindStatePairs(ModuleOp module, ArrayRef<StatePair> pairs,
                             bool needsBothSides) {
  for (const StatePair &pair : pairs) {
    PairBinder binder(pair);
    for (auto function : module.getOps<func::FuncOp>())
      if (function.getBody().hasOneBlock() && failed(binder.bind(function)))
        return failure();
    if (needsBothSides &&
        failed(binder.checkBothSides(UnknownLoc::get(module.getContext()))))
      return failure();
  }
  return success();
}

} // namespace mlir::precast
