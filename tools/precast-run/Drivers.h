#ifndef PRECAST_TOOLS_PRECAST_RUN_DRIVERS_H
#define PRECAST_TOOLS_PRECAST_RUN_DRIVERS_H

#include "runtime/extensions/Module.h"
#include "tools/precast-run/Json.h"
#include "tools/precast-run/Run.h"

namespace precast::run {

/// A module, and how its qnn driver was chosen.
struct Runner {
  runtime::Module module;
  runtime::qnn::Driver driver;
  /// Why that is not htp, unless the user asked for it.
  std::string reason;
};

/// Whether starting the program may load Qualcomm's libraries.
bool mayUseHtp(const runtime::Program &program, const Options &options);

/// With the driver that the user asked for. By default that is htp, else the
/// program's own alternative, else the simulator. `dump` may be null.
runtime::Result<Runner>
startRunner(const runtime::Module::SharedProgram &program,
            const Options &options, runtime::qnn::TensorDump *dump);

/// What ran the qnn partitions of a method, and why.
class DriverReport {
public:
  DriverReport(const Runner &runner, const runtime::Method &method);

  void printNote() const;
  void addTo(json::Members &members) const;

private:
  std::vector<runtime::DelegateInfo> delegates;
  /// "htp", "sim" or "cpu"; empty if the method has no qnn partition.
  std::string_view driver;
  std::string reason;
};

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_DRIVERS_H
