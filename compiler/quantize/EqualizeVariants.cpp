#include "compiler/quantize/Calibration.h"
#include "compiler/quantize/Equalization.h"

#include <map>

namespace mlir::precast {

using namespace graph;

/// The same layers and the tensors between them, in each variant.
using Twins = SmallVector<ChannelGroup, 1>;

/// Factors must undo each other wherever a layer's weights are used, so a group
/// counts only if each variant has it, and no other method has its weights.
static SmallVector<Twins>
findTwins(const Calibration &calibration,
          function_ref<SmallVector<ChannelGroup>(size_t)> findGroups) {
  using Names = std::vector<StringRef>;
  auto getNames = [&](ArrayRef<Layer> layers) {
    Names list;
    for (Layer layer : layers)
      list.push_back(calibration.names.get(layer.getOp()));
    llvm::sort(list);
    return list;
  };
  auto isFree = [&](StringRef layer) {
    return calibration.shared.mayAdjust(layer) &&
           calibration.shared.getOriginal(layer).empty();
  };
  std::map<std::pair<Names, Names>, Twins> found;
  SmallVector<Twins> complete;
  for (size_t variant : llvm::seq(calibration.widths.size()))
    for (ChannelGroup &group : findGroups(variant)) {
      Names sources = getNames(group.sources), sinks = getNames(group.sinks);
      Twins &twins = found[{sources, sinks}];
      twins.push_back(std::move(group));
      if (twins.size() == calibration.widths.size() &&
          llvm::all_of(sources, isFree) && llvm::all_of(sinks, isFree))
        complete.push_back(twins);
    }
  return complete;
}

static void equalize(Calibration &calibration, const Twins &twins) {
  const ChannelGroup &group = twins.back();
  llvm::SetVector<Tap *> observed;
  for (const ChannelGroup &twin : twins)
    for (Value tensor : twin.tensors)
      if (Tap *tap = calibration.taps.find(tensor))
        observed.insert(tap);
  SmallVector<const ChannelIntervals *> intervals;
  for (const Tap *tap : observed) {
    if (int64_t(tap->channels.size()) != getShape(group.tensors.front()).back())
      return;
    intervals.push_back(&tap->channels);
  }
  std::vector<float> factors = chooseFactors(group, intervals);
  if (factors.empty())
    return;
  for (Layer source : group.sources)
    calibration.recipe.layers[calibration.names.get(source.getOp())]
        .outputFactors = factors;
  for (Layer sink : group.sinks) {
    LayerRecipe &own =
        calibration.recipe.layers[calibration.names.get(sink.getOp())];
    own.inputFactors = factors;
    own.dividesInput = group.sources.empty();
  }
  if (!group.sources.empty())
    for (Tap *tap : observed)
      tap->factors = factors;
}

void equalizeVariants(Calibration &calibration) {
  auto findClosed = [&](size_t variant) {
    return findChannelGroups(calibration.method.functions[variant]);
  };
  auto findSmoothed = [&](size_t variant) {
    return findTokenGroups(calibration.method.functions[variant],
                           calibration.widths[variant]);
  };
  if (calibration.options.uses(kEqualization))
    for (const Twins &twins : findTwins(calibration, findClosed))
      if (llvm::all_of(twins.back().sinks, [&](Layer sink) {
            return calibration.widths.back()
                           .getWeightFormat(sink.getOp())
                           .bits <= 8 &&
                   !calibration.widths.back().scalesTokens(sink.getOp());
          }))
        equalize(calibration, twins);
  if (calibration.options.uses(kSmoothing))
    for (const Twins &twins : findTwins(calibration, findSmoothed))
      equalize(calibration, twins);
}

} // namespace mlir::precast
