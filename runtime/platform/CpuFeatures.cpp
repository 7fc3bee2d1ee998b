#include "runtime/platform/CpuFeatures.h"

#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace precast::runtime {

#if defined(__x86_64__)

namespace {

enum Word : uint8_t { Leaf1Ecx, Leaf7Ebx, Leaf7Ecx, Leaf7Sub1Eax, ExtendedEcx };

// The bits of XCR0 by which the operating system says it saves the registers.
constexpr uint8_t kYmm = 0x06;
constexpr uint8_t kZmm = 0xe6;

struct Feature {
  char name[11];
  Word word;
  uint8_t bit;
  uint8_t savedState;
};

constexpr Feature kFeatures[] = {
    {"sse3", Leaf1Ecx, 0, 0},           {"ssse3", Leaf1Ecx, 9, 0},
    {"fma", Leaf1Ecx, 12, kYmm},        {"sse4.1", Leaf1Ecx, 19, 0},
    {"sse4.2", Leaf1Ecx, 20, 0},        {"movbe", Leaf1Ecx, 22, 0},
    {"popcnt", Leaf1Ecx, 23, 0},        {"avx", Leaf1Ecx, 28, kYmm},
    {"f16c", Leaf1Ecx, 29, kYmm},       {"bmi", Leaf7Ebx, 3, 0},
    {"avx2", Leaf7Ebx, 5, kYmm},        {"bmi2", Leaf7Ebx, 8, 0},
    {"avx512f", Leaf7Ebx, 16, kZmm},    {"avx512dq", Leaf7Ebx, 17, kZmm},
    {"avx512cd", Leaf7Ebx, 28, kZmm},   {"avx512bw", Leaf7Ebx, 30, kZmm},
    {"avx512vl", Leaf7Ebx, 31, kZmm},   {"avx512vnni", Leaf7Ecx, 11, kZmm},
    {"avxvnni", Leaf7Sub1Eax, 4, kYmm}, {"lzcnt", ExtendedEcx, 5, 0},
};

struct Identification {
  Identification() {
    constexpr uint32_t kHasXgetbv = 1 << 27;
    uint32_t lastSubleaf = 0;
    uint32_t unused = 0;
    __get_cpuid(1, &unused, &unused, &words[Leaf1Ecx], &unused);
    __get_cpuid(0x80000001, &unused, &unused, &words[ExtendedEcx], &unused);
    __get_cpuid_count(7, 0, &lastSubleaf, &words[Leaf7Ebx], &words[Leaf7Ecx],
                      &unused);
    if (lastSubleaf >= 1)
      __get_cpuid_count(7, 1, &words[Leaf7Sub1Eax], &unused, &unused, &unused);
    if (words[Leaf1Ecx] & kHasXgetbv)
      __asm__ volatile("xgetbv" : "=a"(savedState), "=d"(unused) : "c"(0));
  }

  uint32_t words[ExtendedEcx + 1] = {};
  uint32_t savedState = 0;
};

} // namespace

const char *getCpuArchitecture() {
#if defined(_WIN32)
  // It calls functions in another way.
  return "x86_64-windows";
#else
  return "x86_64";
#endif
}

bool hasCpuFeature(std::string_view name) {
  // Read once: in a virtual machine each cpuid traps to the host.
  static const Identification cpu;
  for (const Feature &feature : kFeatures)
    if (name == feature.name)
      return (cpu.words[feature.word] >> feature.bit & 1) != 0 &&
             (cpu.savedState & feature.savedState) == feature.savedState;
  return false;
}

#elif defined(__aarch64__)

const char *getCpuArchitecture() { return "aarch64"; }

bool hasCpuFeature(std::string_view name) {
#if defined(__linux__)
  // By number, because older kernel headers lack the names.
  constexpr int kDotProductBit = 20;
  constexpr int kInt8MatMulBit = 13;
  if (name == "dotprod")
    return (getauxval(AT_HWCAP) >> kDotProductBit & 1) != 0;
  if (name == "i8mm")
    return (getauxval(AT_HWCAP2) >> kInt8MatMulBit & 1) != 0;
#elif defined(__APPLE__)
  auto has = [](const char *key) {
    int value = 0;
    size_t size = sizeof(value);
    return sysctlbyname(key, &value, &size, nullptr, 0) == 0 && value != 0;
  };
  if (name == "dotprod")
    return has("hw.optional.arm.FEAT_DotProd");
  if (name == "i8mm")
    return has("hw.optional.arm.FEAT_I8MM");
#endif
  return name == "neon";
}

#elif defined(__thumb2__) && __ARM_ARCH_PROFILE == 'M' && __ARM_FEATURE_DSP

const char *getCpuArchitecture() { return "thumbv7em"; }

/// Firmware is built for its chip, and must itself have turned the FPU on.
bool hasCpuFeature([[maybe_unused]] std::string_view name) {
#if defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)
  return name == "vfp4d16sp";
#else
  return false;
#endif
}

#else

const char *getCpuArchitecture() { return "unknown"; }

bool hasCpuFeature(std::string_view) { return false; }

#endif

} // namespace precast::runtime
