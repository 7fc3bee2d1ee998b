#ifndef PRECAST_RUNTIME_BACKENDS_QNN_OPTIONS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_OPTIONS_H

#include "runtime/core/Span.h"

#include <cstdint>
#include <string_view>

namespace precast::runtime {
class SharedMemory;
} // namespace precast::runtime

namespace precast::runtime::qnn {

class TensorDump;

/// The values of these two enums are those of the C API.
enum class Driver : uint8_t {
  /// Qualcomm's libraries, on an NPU or on their emulator of one.
  Htp,
  /// The portable kernels. It gives the meaning of a graph, and neither the
  /// exact bits nor the speed of an NPU.
  Simulator,
};

/// How the NPU trades speed for power.
enum class PerformanceMode : uint8_t {
  Default,
  Burst,
  SustainedHighPerformance,
  HighPerformance,
  Balanced,
  LowBalanced,
  HighPowerSaver,
  PowerSaver,
  LowPowerSaver,
  ExtremePowerSaver,
};

/// Indexed by PerformanceMode, and spelled as Qualcomm's plug-in does.
inline constexpr const char *kPerformanceModes[] = {
    "default",
    "burst",
    "sustained_high_performance",
    "high_performance",
    "balanced",
    "low_balanced",
    "high_power_saver",
    "power_saver",
    "low_power_saver",
    "extreme_power_saver"};

/// The text is read only while a session is being created. Whatever else this
/// points to must outlive the session.
struct Options {
  Driver driver = Driver::Htp;
  /// The folder of ONNX Runtime and Qualcomm's libraries. By default the one in
  /// PRECAST_QNN_LIBS, or else wherever the system's loader finds them.
  std::string_view libraries = {};
  /// This device's, as in "SM8650". By default it is detected.
  std::string_view soc = {};
  PerformanceMode performanceMode = PerformanceMode::Default;
  /// The simulator registers these, and reaches an input or an output that lies
  /// in one by its memory handle.
  Span<const SharedMemory *const> sharedMemory = {};
  /// Only the simulator takes one.
  TensorDump *dump = nullptr;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_OPTIONS_H
