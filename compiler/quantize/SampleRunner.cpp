#include "compiler/quantize/SampleRunner.h"

#include "compiler/support/Progress.h"
#include "dialects/graph/Types.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::precast {

static OwningOpRef<ModuleOp> createTappedCopy(func::FuncOp method,
                                              ValueRange taps) {
  OwningOpRef<ModuleOp> module =
      ModuleOp::create(UnknownLoc::get(method.getContext()));
  IRMapping mapping;
  func::FuncOp copy = method.clone(mapping);
  module->push_back(copy);
  Operation *terminator = copy.front().getTerminator();
  terminator->setOperands(llvm::map_to_vector(
      taps, [&](Value tap) { return mapping.lookup(tap); }));
  copy.removeResAttrsAttr();
  copy.setType(FunctionType::get(copy.getContext(), copy.getArgumentTypes(),
                                 terminator->getOperandTypes()));
  return module;
}

FailureOr<SampleRunner> SampleRunner::create(func::FuncOp method,
                                             ValueRange taps,
                                             const SampleOptions &options) {
  std::unique_ptr<runtime::Module> program =
      compileForHost(*createTappedCopy(method, taps));
  if (!program)
    return failure();
  FailureOr<Samples> samples =
      Samples::open(options, program->getProgram().getMethod(0),
                    UnknownLoc::get(method.getContext()));
  if (failed(samples))
    return failure();
  return SampleRunner(std::move(program), std::move(*samples));
}

LogicalResult SampleRunner::run(ArrayRef<size_t> indices, StringRef label,
                                function_ref<void(size_t, Results)> take) {
  runtime::Method method = program->getProgram().getMethod(0);
  std::optional<Progress> progress;
  if (!label.empty())
    progress.emplace(label, indices.size());
  for (auto [position, index] : llvm::enumerate(indices)) {
    FailureOr<Sample> sample = samples.read(index, method);
    if (failed(sample))
      return failure();
    auto outputs = program->run(method, sample->inputs);
    if (!outputs.ok())
      return samples.emitError(index) << Twine(outputs.status().message());
    take(position, *outputs);
    if (progress)
      progress->advance();
  }
  return success();
}

SampleSplit::SampleSplit(size_t count, bool setsAside) {
  // A quarter, spread evenly, and no more than it takes to judge.
  constexpr size_t kMostSetAside = 64;
  size_t period = std::min(std::max<size_t>(4, count / kMostSetAside), count);
  for (size_t index : llvm::seq(count))
    (setsAside && index % period == period - 1 ? setAside : calibration)
        .push_back(index);
}

} // namespace mlir::precast
