#ifndef PRECAST_RUNTIME_PLATFORM_CPUFEATURES_H
#define PRECAST_RUNTIME_PLATFORM_CPUFEATURES_H

#include <string_view>

namespace precast::runtime {

/// "x86_64", "x86_64-windows", "aarch64", "thumbv7em", or "unknown" where no
/// code is generated.
const char *getCpuArchitecture();

/// Whether both the CPU and the operating system support an extension, named as
/// LLVM names it. A name that this runtime does not know is unsupported.
bool hasCpuFeature(std::string_view name);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_PLATFORM_CPUFEATURES_H
