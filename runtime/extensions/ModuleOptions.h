#ifndef PRECAST_RUNTIME_EXTENSIONS_MODULEOPTIONS_H
#define PRECAST_RUNTIME_EXTENSIONS_MODULEOPTIONS_H

#include "runtime/backends/qnn/Options.h"
#include "runtime/core/Session.h"

namespace precast::runtime {

/// What a program may ask for, however it was compiled.
struct Limits {
  /// In one run.
  uint64_t maxLoopTrips = kDefaultMaxLoopTrips;
  /// For a session with a method's inputs and outputs. 0 stands for all that
  /// the machine has.
  uint64_t maxRamBytes = 0;
};

struct ModuleOptions {
  uint32_t threads = 1;
  /// See Program::checkWeightsHash.
  bool checkWeightsHash = true;
  /// The application's own threads, in place of `threads`. It must outlive the
  /// module.
  Executor *executor = nullptr;
  /// False refuses every program that needs `cpu` code or the htp driver.
  bool allowMachineCode = true;
  qnn::Options qnn = {};
  Limits limits = {};
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_MODULEOPTIONS_H
