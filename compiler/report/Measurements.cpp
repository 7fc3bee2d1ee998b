#include "compiler/report/Measurements.h"

#include "compiler/support/Json.h"

namespace mlir::precast {

namespace json = llvm::json;

/// Null if it is absent, or `value` is no object.
static const json::Value &getField(const json::Value &value, StringRef key) {
  static const json::Value kNull = nullptr;
  const json::Value *field =
      value.getAsObject() ? value.getAsObject()->get(key) : nullptr;
  return field ? *field : kNull;
}

using Matches = SmallVector<std::pair<json::Object *, const json::Value *>>;

/// Each of `rows` with its step, or nothing unless they all `agree` with one.
static std::optional<Matches>
match(json::Object *method, const json::Array &rows,
      function_ref<bool(StringRef source, const json::Value &row)> agree) {
  if (!method)
    return std::nullopt;
  std::map<int64_t, json::Object *> steps;
  for (json::Value &step : *method->getArray("steps"))
    steps[*getField(step, "instruction").getAsInteger()] = step.getAsObject();
  Matches matches;
  for (const json::Value &row : rows) {
    if (getField(row, "backend") == "runtime")
      continue;
    auto step =
        steps.find(getField(row, "instruction").getAsInteger().value_or(-1));
    if (step == steps.end() || !agree(*step->second->getString("source"), row))
      return std::nullopt;
    matches.emplace_back(step->second, &row);
  }
  return matches;
}

/// The method that a file is about, or null.
static json::Object *findMethod(json::Array &methods, const json::Value &root) {
  for (json::Value &method : methods)
    if (getField(method, "name") == getField(root, "method"))
      return method.getAsObject();
  return nullptr;
}

static LogicalResult refuseProgram(StringRef path, Location loc) {
  return emitError(loc) << path << " was measured on another program";
}

LogicalResult addProfile(StringRef path, json::Array &methods, Location loc) {
  FailureOr<json::Value> root = readJsonFile(path, loc);
  if (failed(root))
    return failure();
  const json::Array *rows =
      getField(getField(*root, "profile"), "instructions").getAsArray();
  if (!rows || llvm::any_of(*rows, [](const json::Value &row) {
        return getField(row, "ms").getAsNumber().value_or(-1) < 0;
      }))
    return emitError(loc) << path
                          << " is not what precast-run --profile --json prints";
  std::optional<Matches> matches =
      match(findMethod(methods, *root), *rows,
            [](StringRef source, const json::Value &row) {
              return getField(row, "source").getAsString() == source;
            });
  if (!matches)
    return refuseProgram(path, loc);
  for (auto [step, row] : *matches)
    (*step)["ms"] = getField(*row, "ms");
  return success();
}

/// A number, or a string for one that is not finite.
static json::Value getSqnr(const json::Value &figures) {
  const json::Value &sqnr = getField(figures, "sqnr_db");
  return sqnr.getAsNumber() || sqnr.getAsString() ? sqnr : "NaN";
}

LogicalResult addComparison(StringRef path, json::Array &methods,
                            Location loc) {
  FailureOr<json::Value> root = readJsonFile(path, loc);
  if (failed(root))
    return failure();
  const json::Array *rows = getField(*root, "layers").getAsArray();
  const json::Array *outputs = getField(*root, "outputs").getAsArray();
  if (!rows || !outputs)
    return emitError(loc) << path
                          << " is not what precast compare --json prints";
  json::Object *method = findMethod(methods, *root);
  std::optional<Matches> matches =
      match(method, *rows, [](StringRef source, const json::Value &row) {
        const json::Array *nodes = getField(row, "nodes").getAsArray();
        return nodes && llvm::any_of(*nodes, [&](const json::Value &node) {
                 return node.getAsString() &&
                        source.contains(*node.getAsString());
               });
      });
  if (!matches)
    return refuseProgram(path, loc);
  // A step with several results shows the worst, which comes first.
  for (auto [step, row] : *matches)
    for (const char *key : {"own", "accumulated"})
      step->try_emplace(key, getSqnr(getField(*row, key)));
  json::Array errors;
  for (const json::Value &output : *outputs)
    errors.push_back(json::Object{{"name", getField(output, "name")},
                                  {"sqnr_db", getSqnr(output)}});
  (*method)["output_errors"] = std::move(errors);
  return success();
}

} // namespace mlir::precast
