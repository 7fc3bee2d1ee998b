#include "compiler/quantize/Taps.h"

#include "compiler/quantize/Equalization.h"
#include "compiler/quantize/Ranges.h"
#include "runtime/core/Sizes.h"

namespace mlir::precast {

using namespace graph;

Value Tap::getValue() const {
  return *llvm::find_if(llvm::reverse(values),
                        [](Value value) { return value != nullptr; });
}

bool Tap::needsRange() const {
  return llvm::any_of(values, [](Value value) {
    return value && mlir::precast::needsRange(value);
  });
}

Taps::Taps(const MethodVariants &method, const NodeNames &names,
           ArrayRef<Widths> widths)
    : variantCount(method.functions.size()) {
  for (size_t variant : llvm::seq(variantCount)) {
    func::FuncOp function = method.functions[variant];
    auto observe = [&](Value value) -> Tap & {
      return add(value, variant, names.get(value));
    };
    auto named = llvm::to_vector_of<Value>(function.getArguments());
    for (KernelOp op : function.getOps<KernelOp>())
      named.push_back(op->getResult(0));
    llvm::for_each(llvm::make_filter_range(named, needsRange), observe);
    for (Layer layer : findAdjustableLayers(function))
      observe(layer.getInput());
    for (SoftmaxOp softmax : function.getOps<SoftmaxOp>())
      if (needsScoreRange(softmax, widths[variant]))
        observe(softmax.getInput()).lowestPeak.emplace();
  }
}

Tap &Taps::add(Value value, size_t variant, StringRef name) {
  size_t index = name.empty()
                     ? taps.size()
                     : byName.try_emplace(name, taps.size()).first->second;
  index = byValue.try_emplace(value, index).first->second;
  size_t channels =
      getExtents(value).take_back().getProduct().getConstant().value_or(1);
  if (index == taps.size())
    taps.push_back(
        {SmallVector<Value, 1>(variantCount), ChannelIntervals(channels)});
  Tap &tap = taps[index];
  tap.values[variant] = value;
  if (tap.channels.size() != channels)
    tap.channels = ChannelIntervals(1);
  return tap;
}

Tap *Taps::find(Value value) {
  auto found = byValue.find(value);
  return found == byValue.end() ? nullptr : &taps[found->second];
}

SmallVector<SmallVector<Value>> Taps::getValuesByVariant() const {
  SmallVector<SmallVector<Value>> lists(variantCount);
  for (const Tap &tap : taps)
    for (auto [list, value] : llvm::zip(lists, tap.values))
      list.push_back(value);
  return lists;
}

runtime::Tensor Taps::getTensor(const Tap &tap,
                                const SampleRunner::Results &results) const {
  return results.values[&tap - taps.data()].tensor;
}

ArrayRef<float> Taps::read(const Tap &tap,
                           const SampleRunner::Results &results) const {
  runtime::Tensor tensor = getTensor(tap, results);
  return {static_cast<const float *>(tensor.data),
          size_t(runtime::getElementCount(tensor))};
}

} // namespace mlir::precast
