#include "runtime/backends/qnn/Parameters.h"

#include <algorithm>

namespace precast::runtime::qnn {

void Parameters::reject(const char *name) {
  if (!firstRejected)
    firstRejected = name;
}

template <typename Kind>
const Kind *Parameters::find(const char *name) {
  ++readCount;
  for (const schema::qnn::Parameter *parameter : parameters)
    if (const Kind *value = parameter->value_as<Kind>();
        value && toView(parameter->name()) == name)
      return value;
  reject(name);
  return nullptr;
}

bool Parameters::getFlag(const char *name) {
  const auto *flag = find<schema::qnn::Flag>(name);
  return flag && flag->value();
}

int32_t Parameters::getInteger(const char *name) {
  const auto *integer = find<schema::qnn::Integer>(name);
  return integer ? integer->value() : 0;
}

float Parameters::getReal(const char *name) {
  const auto *real = find<schema::qnn::Real>(name);
  return real ? real->value() : 0;
}

size_t Parameters::getChoice(const char *name,
                             std::initializer_list<std::string_view> cases) {
  if (const auto *choice = find<schema::qnn::Choice>(name))
    if (const std::string_view *found =
            std::find(cases.begin(), cases.end(), toView(choice->value()));
        found != cases.end())
      return found - cases.begin();
  reject(name);
  return 0;
}

Span<const int32_t> Parameters::getIntegers(const char *name, size_t count) {
  const auto *integers = find<schema::qnn::Integers>(name);
  if (integers && integers->values()->size() == count)
    return toSpan(integers->values());
  reject(name);
  return {};
}

Span<const int32_t> Parameters::getAxes(const char *name) {
  const auto *integers = find<schema::qnn::Integers>(name);
  if (integers && integers->values()->size() <= kMaxRank)
    return toSpan(integers->values());
  reject(name);
  return {};
}

Status Parameters::finish() const {
  if (firstRejected)
    return Status(StatusCode::InvalidFile,
                  "the parameter \"{}\" is missing or invalid", firstRejected);
  if (readCount != parameters.size())
    return Status(StatusCode::Unsupported,
                  "the simulator knows {} parameters of this op, found {}",
                  readCount, parameters.size());
  return {};
}

} // namespace precast::runtime::qnn
