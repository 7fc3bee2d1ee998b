#include "compiler/backends/cpu/Target.h"

#include "compiler/backends/cpu/Names.h"
#include "dialects/graph/GraphOps.h"
#include "runtime/platform/CpuFeatures.h"

namespace mlir::precast::cpu {

/// Not vpmaddubsw, which is faster but saturates.
static constexpr IntegerDot kVpmaddwd = {
    /*depth=*/2, /*operandBits=*/16, "llvm.x86.avx2.pmadd.wd",
    /*temporaries=*/1};

ArrayRef<Target> getTargets() {
  static const Target targets[] = {
      {"x86-64", "x86_64", "x86_64-unknown-linux-gnu", "generic",
       /*features=*/{},
       /*vectorBytes=*/16, /*vectorRegisters=*/16, kPlainMultiply,
       /*cacheBytes=*/256 << 10},
      {"x86-64-v2",
       "x86_64",
       "x86_64-unknown-linux-gnu",
       "generic",
       {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"},
       /*vectorBytes=*/16,
       /*vectorRegisters=*/16,
       kPlainMultiply,
       /*cacheBytes=*/256 << 10},
      {"x86-64-v3",
       "x86_64",
       "x86_64-unknown-linux-gnu",
       "x86-64-v3",
       {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "avx", "avx2", "fma",
        "f16c", "bmi", "bmi2", "lzcnt", "movbe"},
       /*vectorBytes=*/32,
       /*vectorRegisters=*/16,
       kVpmaddwd,
       /*cacheBytes=*/512 << 10},
      {"aarch64",
       "aarch64",
       "aarch64-unknown-linux-gnu",
       "generic",
       {"neon"},
       /*vectorBytes=*/16,
       /*vectorRegisters=*/32,
       kPlainMultiply,
       /*cacheBytes=*/256 << 10},
  };
  return targets;
}

static bool runsOnHost(const Target &target) {
  return target.architecture == runtime::getCpuArchitecture() &&
         llvm::all_of(target.features, runtime::hasCpuFeature);
}

const Target *findTarget(StringRef name) {
  for (const Target &target : llvm::reverse(getTargets()))
    if (name == "host" ? runsOnHost(target) : name == target.name)
      return &target;
  return nullptr;
}

const Target *getTarget(ModuleOp module) {
  graph::GraphDialect::BackendsAttrHelper backends(module.getContext());
  if (ArrayAttr list = backends.getAttr(module))
    for (auto backend : list.getAsRange<graph::BackendAttr>())
      if (backend.getName() == kBackendName)
        if (const Target *target = findTarget(backend.getTarget()))
          return target;
  module.emitError("expected a cpu backend with a known target");
  return nullptr;
}

} // namespace mlir::precast::cpu
