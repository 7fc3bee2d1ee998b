#include "compiler/backends/qnn/Soc.h"

#include "compiler/backends/qnn/Passes.h"
#include "dialects/graph/GraphOps.h"

namespace mlir::precast::qnn {

static constexpr Soc kSocs[] = {
    {"SM8350", "V68", /*hasFloat16=*/false, /*has16BitWeights=*/false},
    {"SM8450", "V69", true, false},
    {"SM8550", "V73", true, true},
    {"SM8650", "V75", true, true},
    {"SM8750", "V79", true, true},
    {"SM8850", "V81", true, true},
};

static constexpr StringRef kDefaultSoc = "SM8650";

const Soc *findSoc(StringRef name, Location loc) {
  for (const Soc &soc : kSocs)
    if (soc.name == (name.empty() ? kDefaultSoc : name))
      return &soc;
  InFlightDiagnostic error = emitError(loc);
  error << "unknown SoC \"" << name << "\"; there are: ";
  llvm::interleaveComma(kSocs, error,
                        [&](const Soc &soc) { error << soc.name; });
  return nullptr;
}

const Soc *getSoc(ModuleOp module) {
  StringRef name;
  if (ArrayAttr backends =
          graph::GraphDialect::BackendsAttrHelper(module.getContext())
              .getAttr(module))
    for (auto backend : backends.getAsRange<graph::BackendAttr>())
      if (backend.getName() == kBackendName)
        name = backend.getTarget();
  return findSoc(name, module.getLoc());
}

} // namespace mlir::precast::qnn
