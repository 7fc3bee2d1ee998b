#include "tools/precast-run/Methods.h"

#include "runtime/extensions/Spelling.h"

namespace precast::run {

using namespace runtime;

Result<Method> chooseMethod(const Program &program,
                            const std::optional<std::string> &name) {
  if (!name && program.getMethodCount() == 1)
    return program.getMethod(0);
  std::string wanted = name.value_or("forward");
  Result<Method> method = program.findMethod(wanted);
  if (method.ok())
    return method;
  Suggestion suggestion(wanted);
  for (size_t index = 0; index < program.getMethodCount(); ++index)
    suggestion.consider(program.getMethod(index).getName());
  Status error = method.status();
  error.append("{}", suggestion.str().c_str());
  return error;
}

} // namespace precast::run
