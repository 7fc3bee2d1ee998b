#include "compiler/backends/cpu/Target.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Names.h"
#include "dialects/graph/GraphOps.h"
#include "runtime/platform/CpuFeatures.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/InterleavedRange.h"

namespace mlir::precast::cpu {

using Form = IntegerDot::Form;
using llvm::Triple;

// clang-format off
//                                        form, depth, bits, intrinsic, temporaries, speed, unsigned
static constexpr IntegerDot kPmaddwd128   = {Form::Products, 2, 16, "llvm.x86.sse2.pmadd.wd", 1, 3};
static constexpr IntegerDot kPmaddwd256   = {Form::Products, 2, 16, "llvm.x86.avx2.pmadd.wd", 1, 3};
static constexpr IntegerDot kPmaddwd512   = {Form::Products, 2, 16, "llvm.x86.avx512.pmaddw.d.512", 1, 2};
static constexpr IntegerDot kPmaddubsw128 = {Form::ShortProducts, 4, 8, "llvm.x86.ssse3.pmadd.ub.sw.128", 2, 3.8, true};
static constexpr IntegerDot kPmaddubsw256 = {Form::ShortProducts, 4, 8, "llvm.x86.avx2.pmadd.ub.sw", 2, 3.8, true};
static constexpr IntegerDot kPmaddubsw512 = {Form::ShortProducts, 4, 8, "llvm.x86.avx512.pmaddubs.w.512", 2, 2.7, true};
static constexpr IntegerDot kVpdpwssd256  = {Form::Accumulate, 2, 16, "llvm.x86.avx512.vpdpwssd.256", 0, 4};
static constexpr IntegerDot kVpdpwssd512  = {Form::Accumulate, 2, 16, "llvm.x86.avx512.vpdpwssd.512", 0, 4};
static constexpr IntegerDot kVpdpbusd256  = {Form::Accumulate, 4, 8, "llvm.x86.avx512.vpdpbusd.256", 0, 8, true};
static constexpr IntegerDot kVpdpbusd512  = {Form::Accumulate, 4, 8, "llvm.x86.avx512.vpdpbusd.512", 0, 8, true};
// LLVM makes smlal of this on NEON.
static constexpr IntegerDot kWidening     = {Form::Multiply, 1, 16, "", 1, 1.5};
static constexpr IntegerDot kSdot         = {Form::Accumulate, 4, 8, "llvm.aarch64.neon.sdot", 0, 8};
static constexpr IntegerDot kSmmla        = {Form::Matrix, 8, 8, "llvm.aarch64.neon.smmla", 3, 16};
// clang-format on

/// In ascending order of speed for each architecture.
static ArrayRef<Tuning> getTunings() {
  // clang-format off
  static const Tuning rows[] = {
    // architecture, needs, schedule, bytes, registers, integers, cache, by lane
    {Triple::x86_64,  {},             "generic",   16, 16, kPmaddwd128,   kPmaddwd128,  256 << 10},
    {Triple::x86_64,  {"ssse3"},      "generic",   16, 16, kPmaddubsw128, kPmaddwd128,  256 << 10},
    {Triple::x86_64,  {"avx2"},       "x86-64-v3", 32, 16, kPmaddubsw256, kPmaddwd256,  512 << 10},
    {Triple::x86_64,  {"avxvnni"},    "alderlake", 32, 16, kVpdpbusd256,  kVpdpwssd256, 1024 << 10},
    {Triple::x86_64,  {"avx512bw", "avx512dq", "avx512vl"},
                                      "x86-64-v4", 64, 32, kPmaddubsw512, kPmaddwd512,  1024 << 10},
    {Triple::x86_64,  {"avx512bw", "avx512dq", "avx512vl", "avx512vnni"},
                                      "x86-64-v4", 64, 32, kVpdpbusd512,  kVpdpwssd512, 1024 << 10},
    {Triple::aarch64, {},             "generic",   16, 32, kWidening,     kWidening,    256 << 10, true},
    {Triple::aarch64, {"dotprod"},    "generic",   16, 32, kSdot,         kWidening,    256 << 10, true},
    {Triple::aarch64, {"i8mm"},       "generic",   16, 32, kSmmla,        kWidening,    256 << 10, true},
    // It has no cache. The figure bounds the scratch.
    {Triple::thumb,   {"vfp4d16sp"},  "cortex-m4", 4,  10, kWidening,     kWidening,    16 << 10},
  };
  // clang-format on
  return rows;
}

namespace {
struct Feature {
  Triple::ArchType architecture;
  StringRef name;
  /// The features that LLVM turns on with this one.
  std::array<StringRef, 3> implies = {};
};

struct NamedTarget {
  StringRef name;
  StringRef meaning;
};
} // namespace

/// Those that the runtime can check for.
static constexpr Feature kFeatures[] = {
    {Triple::x86_64, "sse3"},
    {Triple::x86_64, "ssse3", {"sse3"}},
    {Triple::x86_64, "sse4.1", {"ssse3"}},
    {Triple::x86_64, "sse4.2", {"sse4.1"}},
    {Triple::x86_64, "popcnt"},
    {Triple::x86_64, "avx", {"sse4.2"}},
    {Triple::x86_64, "avx2", {"avx"}},
    {Triple::x86_64, "fma", {"avx"}},
    {Triple::x86_64, "f16c", {"avx"}},
    {Triple::x86_64, "bmi"},
    {Triple::x86_64, "bmi2"},
    {Triple::x86_64, "lzcnt"},
    {Triple::x86_64, "movbe"},
    {Triple::x86_64, "avxvnni", {"avx2"}},
    {Triple::x86_64, "avx512f", {"avx2", "fma", "f16c"}},
    {Triple::x86_64, "avx512bw", {"avx512f"}},
    {Triple::x86_64, "avx512cd", {"avx512f"}},
    {Triple::x86_64, "avx512dq", {"avx512f"}},
    {Triple::x86_64, "avx512vl", {"avx512f"}},
    {Triple::x86_64, "avx512vnni", {"avx512f"}},
    {Triple::aarch64, "neon"},
    {Triple::aarch64, "dotprod"},
    {Triple::aarch64, "i8mm"},
    {Triple::thumb, "vfp4d16sp"},
};

/// In ascending order of speed for each architecture.
static constexpr NamedTarget kNamedTargets[] = {
    {"x86-64", "x86_64-linux-gnu"},
    {"x86-64-v2", "x86_64-linux-gnu+sse4.2+popcnt"},
    {"x86-64-v3", "x86_64-linux-gnu+popcnt+avx2+fma+f16c+bmi+bmi2+lzcnt+movbe"},
    {"x86-64-v3-vnni", "x86-64-v3+avxvnni"},
    {"x86-64-v4", "x86-64-v3+avx512bw+avx512cd+avx512dq+avx512vl"},
    {"x86-64-v4-vnni", "x86-64-v4+avx512vnni"},
    {"aarch64", "aarch64-linux-gnu"},
    {"aarch64-dotprod", "aarch64-linux-gnu+dotprod"},
    {"aarch64-i8mm", "aarch64-linux-gnu+dotprod+i8mm"},
    {"cortex-m4f", "thumbv7em-none-eabihf"},
};

const IntegerDot *Target::getByteDot() const {
  if (has("dotprod"))
    return &kSdot;
  return integerDot.depth == 4 ? &integerDot : nullptr;
}

StringRef Target::getArchitectureName() const {
  if (architecture == Triple::x86_64)
    return triple.isOSWindows() ? "x86_64-windows" : "x86_64";
  return architecture == Triple::aarch64 ? "aarch64" : "thumbv7em";
}

SmallVector<StringRef> getTargetNames() {
  return llvm::map_to_vector(kNamedTargets,
                             [](const NamedTarget &row) { return row.name; });
}

/// The features that were asked for and those that come with them.
static llvm::Expected<SmallVector<StringRef>>
completeFeatures(const Triple &triple, SmallVector<StringRef> wanted) {
  if (triple.isAArch64())
    wanted.push_back("neon");
  if (triple.getEnvironment() == Triple::EABIHF)
    wanted.push_back("vfp4d16sp");
  SmallVector<StringRef> known, features;
  for (const Feature &feature : llvm::reverse(kFeatures)) {
    if (feature.architecture != triple.getArch())
      continue;
    known.insert(known.begin(), feature.name);
    if (!llvm::is_contained(wanted, feature.name))
      continue;
    features.insert(features.begin(), feature.name);
    llvm::copy_if(feature.implies, std::back_inserter(wanted),
                  [](StringRef name) { return !name.empty(); });
  }
  for (StringRef feature : wanted)
    if (!llvm::is_contained(known, feature))
      return llvm::createStringError(
          "the feature \"" + feature + "\" is not one of " +
          triple.getArchName() + "'s: " + llvm::interleaved(known).str());
  return features;
}

/// LLVM takes any word in a triple, so a slip in "aarch64-i8mm" would give
/// plain "aarch64". Only a vendor may be unknown, and only beside a known
/// system.
static bool isUnderstood(const Triple &triple) {
  auto isBlank = [](StringRef part) {
    return llvm::is_contained({"", "none", "unknown", "coff", "elf", "macho"},
                              part);
  };
  return (triple.getEnvironment() != Triple::UnknownEnvironment ||
          isBlank(triple.getEnvironmentName())) &&
         (triple.getOS() != Triple::UnknownOS ||
          (isBlank(triple.getOSName()) &&
           (triple.getVendor() != Triple::UnknownVendor ||
            isBlank(triple.getVendorName()))));
}

static bool canGenerateFor(const Triple &triple) {
  if (triple.isThumb())
    return triple.getArch() == Triple::thumb &&
           llvm::is_contained({Triple::ARMSubArch_v7em,
                               Triple::ARMSubArch_v8m_mainline,
                               Triple::ARMSubArch_v8_1m_mainline},
                              triple.getSubArch());
  return llvm::is_contained({Triple::x86_64, Triple::aarch64},
                            triple.getArch()) &&
         triple.getArchPointerBitWidth() == 64 && !triple.isX32() &&
         !triple.isArm64e();
}

/// The triple, and then the features.
static SmallVector<StringRef> expandName(StringRef name) {
  SmallVector<StringRef> parts;
  name.split(parts, '+');
  // A name may be given in terms of an earlier one.
  for (const NamedTarget &row : llvm::reverse(kNamedTargets))
    if (row.name == parts.front()) {
      SmallVector<StringRef> meaning(llvm::split(row.meaning, '+'));
      parts.insert(parts.erase(parts.begin()), meaning.begin(), meaning.end());
    }
  return parts;
}

Triple getTriple(StringRef target) {
  std::string resolved = resolveHost(target);
  return Triple(Triple::normalize(expandName(resolved).front()));
}

static llvm::Expected<Target> parseTarget(StringRef name) {
  SmallVector<StringRef> parts = expandName(name);
  Triple triple(Triple::normalize(parts.front()));
  if (!isUnderstood(triple) || !canGenerateFor(triple))
    return llvm::createStringError(
        "no code can be generated for the target \"" + name +
        "\"; there are: portable, " +
        llvm::interleaved(getTargetNames()).str() +
        ", and triples of these architectures");
  auto features =
      completeFeatures(triple, SmallVector<StringRef>(llvm::drop_begin(parts)));
  if (!features)
    return features.takeError();

  for (size_t rank = getTunings().size(); rank-- > 0;) {
    const Tuning &row = getTunings()[rank];
    if (row.architecture == triple.getArch() &&
        llvm::all_of(row.needs, [&](StringRef feature) {
          return llvm::is_contained(*features, feature);
        }))
      return Target{row, name.str(), triple, *features, rank};
  }
  return llvm::createStringError("code for \"" + name +
                                 "\" needs a floating-point unit; add "
                                 "+vfp4d16sp if it has one, or else +portable");
}

std::string resolveHost(StringRef list) {
  StringRef host = "host";
  for (const NamedTarget &row : kNamedTargets) {
    Target target = llvm::cantFail(parseTarget(row.name));
    if (target.getArchitectureName() == runtime::getCpuArchitecture() &&
        llvm::all_of(target.features, runtime::hasCpuFeature))
      host = row.name;
  }
  SmallVector<StringRef> names(llvm::split(list, ','));
  llvm::replace(names, StringRef("host"), host);
  return llvm::join(names, ",");
}

llvm::Expected<SmallVector<Target, 1>> parseTargets(StringRef list) {
  std::string resolved = resolveHost(list);
  SmallVector<Target, 1> targets;
  for (StringRef name : llvm::split(resolved, ',')) {
    llvm::Expected<Target> target = parseTarget(name);
    if (!target)
      return target.takeError();
    if (llvm::none_of(targets,
                      [&](const Target &other) { return other.name == name; }))
      targets.push_back(std::move(*target));
  }
  llvm::sort(targets, [](const Target &lhs, const Target &rhs) {
    return std::tuple(lhs.rank, lhs.features.size(), StringRef(lhs.name)) >
           std::tuple(rhs.rank, rhs.features.size(), StringRef(rhs.name));
  });
  return targets;
}

FailureOr<SmallVector<Target, 1>> getTargets(ModuleOp module) {
  for (graph::BackendAttr backend : getBackendChoices(module)) {
    if (backend.getName() != kBackendName)
      continue;
    auto targets = parseTargets(backend.getTarget());
    if (!targets)
      return module.emitError(llvm::toString(targets.takeError()));
    return std::move(*targets);
  }
  return module.emitError("expected a cpu backend");
}

} // namespace mlir::precast::cpu
