#include "compiler/backends/qnn/Options.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/qnn/Passes.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast::qnn {

static constexpr uint32_t kMaxFinalizationLevel = 3;

static bool readOption(StringRef key, StringRef value, Options &options) {
  if (key == "context") {
    options.buildsContexts = value == "true";
    return value == "true" || value == "false";
  }
  if (key == "libs") {
    options.libraries = value;
    return true;
  }
  if (key == "vtcm-mb")
    return llvm::to_integer(value, options.vtcmMb, 10);
  return key == "finalization-level" &&
         llvm::to_integer(value, options.finalizationLevel, 10) &&
         options.finalizationLevel <= kMaxFinalizationLevel;
}

FailureOr<Options> Options::parse(graph::BackendAttr choice, Location loc) {
  FailureOr<Fleet> fleet = Fleet::parse(choice.getTarget(), loc);
  if (failed(fleet))
    return failure();
  Options options;
  options.socList = choice.getTarget().empty() ? fleet->socs.front().name
                                               : choice.getTarget();
  options.fleet = std::move(*fleet);
  if (choice.getOptions())
    for (NamedAttribute option : choice.getOptions()) {
      StringRef value = choice.getOption(option.getName()).value_or("");
      if (!readOption(option.getName(), value, options))
        return emitError(loc) << "the qnn delegate has no option "
                              << option.getName().getValue() << "=" << value;
    }
  for (const Soc &soc : options.fleet.socs)
    if (options.vtcmMb > soc.vtcmMb)
      return emitError(loc)
             << soc.name << " has " << soc.vtcmMb << " MB of VTCM, but "
             << options.vtcmMb << " are asked for";
  return options;
}

FailureOr<Options> Options::get(ModuleOp module) {
  MLIRContext *context = module.getContext();
  Location loc = UnknownLoc::get(context);
  for (graph::BackendAttr choice : getBackendChoices(module))
    if (choice.getName() == kBackendName)
      return parse(choice, loc);
  return parse(graph::BackendAttr::get(context, kBackendName, ""), loc);
}

} // namespace mlir::precast::qnn
