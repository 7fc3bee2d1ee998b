#include "compiler/quantize/Judge.h"

#include "compiler/quantize/ApplyRecipe.h"
#include "compiler/quantize/SampleRunner.h"
#include "runtime/core/Sizes.h"

namespace mlir::precast {

static FailureOr<SampleRunner> compile(func::FuncOp method,
                                       const SampleOptions &samples) {
  return SampleRunner::create(
      method, method.front().getTerminator()->getOperands(), samples);
}

FailureOr<Judge> Judge::create(func::FuncOp method,
                               const SampleOptions &samples,
                               NarrowWeights &narrow) {
  FailureOr<SampleRunner> runner = compile(method, samples);
  if (failed(runner))
    return failure();
  Judge judge(method, samples, narrow);
  judge.indices =
      SampleSplit(runner->getSampleCount(), /*setsAside=*/true).setAside;
  auto keep = [&](size_t, SampleRunner::Results results) {
    for (runtime::Value &value :
         judge.expected.emplace_back(results.begin(), results.end())) {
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
  OwningOpRef<ModuleOp> copy = method->getParentOfType<ModuleOp>().clone();
  if (failed(applyRecipe(*copy, recipe, narrow)))
    return failure();
  FailureOr<SampleRunner> runner =
      compile(copy->lookupSymbol<func::FuncOp>(method.getName()), samples);
  errors.reset();
  auto add = [&](size_t position, SampleRunner::Results results) {
    std::vector<runtime::Value> actual = results.vec();
    for (runtime::Value &value : actual)
      value.tensor.quantization = {};
    errors.add(expected[position], actual);
  };
  if (failed(runner) ||
      failed(runner->run(ArrayRef(indices).take_front(limit), "", add)))
    return failure();
  return errors.getWorst();
}

} // namespace mlir::precast
