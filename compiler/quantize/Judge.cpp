#include "compiler/quantize/Judge.h"

#include "compiler/quantize/ApplyRecipe.h"
#include "compiler/quantize/SampleRunner.h"
#include "dialects/graph/States.h"
#include "runtime/core/Sizes.h"

namespace mlir::precast {

static FailureOr<SampleRunner> compile(const graph::MethodVariants &method,
                                       const QuantizeOptions &options) {
  return SampleRunner::create(
      method, llvm::map_to_vector(method.functions, graph::getOutputs),
      options);
}

FailureOr<Judge> Judge::create(const graph::MethodVariants &method,
                               const QuantizeOptions &options,
                               NarrowWeights &narrow) {
  FailureOr<SampleRunner> runner = compile(method, options);
  if (failed(runner))
    return failure();
  Judge judge(method, options, narrow);
  constexpr size_t kFew = 4;
  judge.indices =
      options.minSqnr
          ? SampleSplit(runner->getSampleCount(), /*setsAside=*/true).setAside
          : llvm::to_vector(
                llvm::seq(std::min(runner->getSampleCount(), kFew)));
  auto keep = [&](const SampleRunner::Results &results) {
    for (runtime::Value &value :
         judge.expected.emplace_back(results.values.vec())) {
      const char *bytes = static_cast<const char *>(value.tensor.data);
      value.tensor.data =
          judge.storage
              .emplace_back(bytes, bytes + runtime::getByteSize(value.tensor))
              .data();
      // It would point into the program. Both sides then compare what is
      // stored.
      value.tensor.quantization = {};
    }
  };
  if (failed(runner->run(judge.indices, "running in float", keep)))
    return failure();
  return judge;
}

FailureOr<OutputError> Judge::measure(const Recipe &recipe, size_t limit) {
  OwningOpRef<ModuleOp> copy =
      method.getLead()->getParentOfType<ModuleOp>().clone();
  if (failed(applyRecipe(*copy, recipe, narrow)))
    return failure();
  SmallVector<graph::MethodVariants> methods = graph::getMethods(*copy);
  FailureOr<SampleRunner> runner = compile(
      *llvm::find_if(
          methods, [&](const auto &each) { return each.name == method.name; }),
      options);
  llvm::SetVector<size_t> variants;
  auto add = [&](const SampleRunner::Results &results) {
    std::vector<runtime::Value> actual = results.values.vec();
    for (runtime::Value &value : actual)
      value.tensor.quantization = {};
    if (variants.insert(results.variant))
      errors[results.variant].reset();
    errors[results.variant].add(expected[results.position], actual);
  };
  if (failed(runner) ||
      failed(runner->run(ArrayRef(indices).take_front(limit), "", add)))
    return failure();
  std::optional<OutputError> worst;
  for (size_t variant : variants)
    if (OutputError error = errors[variant].getWorst();
        !worst || error.sqnr < worst->sqnr)
      worst = error;
  return worst.value_or(errors.front().getWorst());
}

} // namespace mlir::precast
