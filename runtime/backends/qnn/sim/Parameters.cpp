#include "runtime/backends/qnn/sim/Parameters.h"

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

Span<const int32_t> Parameters::getList(const char *name) {
  const auto *integers = find<schema::qnn::Integers>(name);
  return toSpan(integers ? integers->values() : nullptr);
}

Ints Parameters::getIntegers(const char *name, size_t count) {
  Span<const int32_t> values = getList(name);
  if (values.size() != count)
    reject(name);
  Ints result;
  for (size_t index = 0; index < count; ++index)
    result.add(values.size() == count ? values[index] : 0);
  return result;
}

Ints Parameters::getAxes(const char *name) {
  Span<const int32_t> values = getList(name);
  Ints result;
  if (values.size() > kMaxRank)
    reject(name);
  else
    for (int32_t value : values)
      result.add(value);
  return result;
}

bool Parameters::has(const char *name) const {
  for (const schema::qnn::Parameter *parameter : parameters)
    if (toView(parameter->name()) == name)
      return true;
  return false;
}

Status Parameters::getStatus() const {
  if (firstRejected)
    return Status(StatusCode::InvalidFile,
                  "the parameter \"{}\" is missing or invalid", firstRejected);
  return {};
}

Status Parameters::finish() const {
  PRECAST_RETURN_IF_ERROR(getStatus());
  if (readCount != parameters.size())
    return Status(StatusCode::Unsupported,
                  "the simulator knows {} parameters of this op, found {}",
                  readCount, parameters.size());
  return {};
}

} // namespace precast::runtime::qnn
