#ifndef PRECAST_RUNTIME_EXTENSIONS_MODULE_H
#define PRECAST_RUNTIME_EXTENSIONS_MODULE_H

#include "runtime/extensions/LoadedProgram.h"
#include "runtime/extensions/OwnedSession.h"

#include <map>
#include <string>
#include <vector>

namespace precast::runtime {

/// Owns all that it takes to run a program: its files, a thread pool, memory,
/// and a session with every bundled kernel and backend. It runs one method at a
/// time; `share` gives another thread a module of its own.
class Module {
public:
  using SharedProgram = std::shared_ptr<const LoadedProgram>;

  /// See LoadedProgram for all three.
  static Result<Module> fromFile(const std::string &path,
                                 const ModuleOptions &options = {});
  static Result<Module> fromMemory(Span<const uint8_t> bytes,
                                   Span<const uint8_t> weights,
                                   const ModuleOptions &options = {});
  static Result<Module> fromDescriptor(const FileRange &bytes,
                                       const FileRange &weights,
                                       const ModuleOptions &options = {});

  /// For a program that is loaded already. Its weights are not hashed.
  static Result<Module> create(SharedProgram program,
                               const ModuleOptions &options = {});

  /// Another module over the same mapped program, with fresh state. Either may
  /// outlive the other. The weights are not hashed again.
  Result<Module> share(const ModuleOptions &options) const;

  /// The same, on one thread. It keeps `allowMachineCode`, the limits, and the
  /// `qnn` options but for the dump and the shared memory, which serve one
  /// session.
  Result<Module> share() const;

  Module(Module &&) = default;
  /// It would free the old session's memory before ending that session.
  Module &operator=(Module &&) = delete;

  /// Inputs and outputs are in the order of the method's ports, and the fixed
  /// inputs may all be left out. An output goes to its entry of `buffers`. With
  /// none, or a null one, it is the module's: it lasts until the method's next
  /// run, and may be an input of that run. A buffer that overlaps an input or
  /// another buffer is refused.
  Result<std::vector<Value>> run(const Method &method, Span<const Value> inputs,
                                 Span<const Span<uint8_t>> buffers = {},
                                 Observer *observer = nullptr);

  /// The same for a method by name.
  Result<std::vector<Value>>
  run(std::string_view name, const std::vector<Value> &inputs,
      const std::vector<Span<uint8_t>> &buffers = {});

  const Program &getProgram() const { return program->get(); }
  const MemoryNeeds &getMemoryNeeds() const { return owned.needs; }
  Session &getSession() { return owned.session; }

  /// Which of the program's delegates are loaded, and why the others are not.
  std::vector<DelegateInfo> getDelegates() const;

private:
  /// The two take turns while an output is fed back as an input.
  struct OutputBuffers {
    Buffer current;
    Buffer spare;
  };

  /// What `share` passes on. The text of the options does not last.
  struct Inherited {
    bool allowMachineCode;
    qnn::Driver driver;
    std::string libraries;
    std::string soc;
    qnn::PerformanceMode performanceMode;
    Limits limits;
  };

  Module(SharedProgram program, Inherited inherited, OwnedSession owned)
      : program(std::move(program)), inherited(std::move(inherited)),
        owned(std::move(owned)) {}

  static Result<Module> adopt(Result<LoadedProgram> program,
                              const ModuleOptions &options);
  Status bindOutputs(const Method &method, Span<const Value> inputs,
                     Span<const Span<uint8_t>> given);

  SharedProgram program;
  Inherited inherited;
  std::map<const schema::Method *, std::vector<OutputBuffers>> outputBuffers;
  /// Last, so that it ends before what it borrows.
  OwnedSession owned;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_MODULE_H
