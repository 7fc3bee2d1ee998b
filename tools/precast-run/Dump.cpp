#include "tools/precast-run/Dump.h"

#include "runtime/kernels/Kernels.h"

#include <fnmatch.h>

namespace precast::run {

using namespace runtime;

/// Brackets and backslashes are common in names, so they stand for themselves.
static bool matches(const std::string &pattern, std::string_view name) {
  std::string escaped;
  for (char character : pattern) {
    if (character == '[' || character == '\\')
      escaped += '\\';
    escaped += character;
  }
  return fnmatch(escaped.c_str(), std::string(name).c_str(), 0) == 0;
}

static Result<numpy::Array> copyValues(const std::string &key,
                                       const Tensor &tensor) {
  if (!tensor.isQuantized())
    return numpy::Array::copy(key, tensor);
  Result<numpy::Array> array =
      numpy::Array::allocate(key, ElementType::F32, tensor.getShape());
  PRECAST_RETURN_IF_ERROR(array.status());
  KernelCall call;
  call.inputs = {&tensor, 1};
  call.outputs = {&array->tensor, 1};
  PRECAST_RETURN_IF_ERROR(kernels::kDequantize.check(call));
  PRECAST_RETURN_IF_ERROR(kernels::kDequantize.run(call));
  return array;
}

Dump::Dump(const std::vector<std::string> &patterns) {
  for (const std::string &text : patterns)
    this->patterns.push_back({text});
  if (patterns.empty())
    this->patterns.push_back({"*"});
}

bool Dump::selects(std::string_view name) {
  bool isSelected = false;
  for (Pattern &pattern : patterns)
    if (matches(pattern.text, name))
      isSelected = pattern.hasMatched = true;
  return isSelected;
}

Status Dump::checkPatterns() const {
  for (const Pattern &pattern : patterns)
    if (!pattern.hasMatched)
      return Status(StatusCode::NotFound,
                    "there is nothing to dump: no qnn node writes a tensor "
                    "that matches \"{}\"",
                    pattern.text);
  return {};
}

Status Dump::receive(std::string_view graph, std::string_view name,
                     const Tensor &tensor) {
  std::string key(name);
  while (entries.count(key) != 0 && entries.at(key).graph != graph)
    key.insert(0, std::string(graph) + ":");
  Result<numpy::Array> array = copyValues(key, tensor);
  PRECAST_RETURN_IF_ERROR(array.status());
  auto [entry, isNew] =
      entries.try_emplace(key, Entry{std::string(graph), arrays.size()});
  if (isNew)
    arrays.emplace_back();
  arrays[entry->second.index] = std::move(*array);
  return {};
}

} // namespace precast::run
