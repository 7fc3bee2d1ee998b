// Executes the instructions of one method. Internal to the core.

#ifndef PRECAST_RUNTIME_CORE_INTERPRETER_H
#define PRECAST_RUNTIME_CORE_INTERPRETER_H

#include "runtime/core/Machine.h"

namespace precast::runtime {

class Interpreter {
public:
  Interpreter(Machine &machine, const schema::Method &method, Binding *bindings)
      : machine(machine), method(method), bindings(bindings) {}

  /// Checks all that can be known of the calls without running them.
  Status checkCalls();

  /// Takes the inputs from the bindings, and leaves the results in them.
  Status run(Observer *observer);

  Status resolve(uint32_t index, Span<const uint32_t> pending, Tensor &tensor);

private:
  const schema::Port &getPort(uint32_t index) const;
  Status locateError(const Status &error, uint32_t position) const;

  Status enter();
  Status setInputRegisters(bool onlyCompare);
  Status leave();

  Status locate(uint32_t index, Tensor &tensor);

  KernelCall getKernelCall(const schema::Call &call) const;
  bool isStatic(const schema::Call &call) const;
  Status checkCall(const schema::Call &call);
  Status dispatch(const schema::Call &call);
  Status execute(const schema::Call &call);
  Status execute(const schema::Instruction &instruction, uint32_t &next);

  Machine &machine;
  const schema::Method &method;
  Binding *bindings;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_INTERPRETER_H
