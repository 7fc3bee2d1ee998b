#include "compiler/execute/HostProgram.h"
#include "compiler/quantize/Passes.h"
#include "compiler/quantize/Ranges.h"
#include "compiler/samples/Samples.h"
#include "compiler/support/Progress.h"
#include "mlir/IR/IRMapping.h"
#include "runtime/core/Sizes.h"

namespace mlir::precast {

#define GEN_PASS_DEF_CALIBRATEPASS
#include "compiler/quantize/Passes.h.inc"

static SmallVector<Value> findTaps(func::FuncOp method) {
  SmallVector<Value> values(method.getArguments());
  for (Operation &op : method.front())
    llvm::append_range(values, op.getResults());
  return llvm::filter_to_vector(values, needsRange);
}

/// A module with a copy of `method` whose results are the taps.
static OwningOpRef<ModuleOp> createTappedCopy(func::FuncOp method,
                                              ArrayRef<Value> taps) {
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

static FailureOr<SmallVector<Interval>> observe(runtime::Module &runner,
                                                const Samples &data) {
  runtime::Method method = runner.getProgram().getMethod(0);
  SmallVector<Interval> ranges(method.getOutputCount());
  Progress progress("calibrating", data.size());
  for (size_t index = 0; index < data.size(); ++index) {
    FailureOr<Sample> sample = data.read(index, method);
    if (failed(sample))
      return failure();
    auto outputs = runner.run(method, sample->inputs);
    if (!outputs.ok())
      return data.emitError(index) << Twine(outputs.status().message());
    for (auto [range, output] : llvm::zip(ranges, *outputs))
      range.include(ArrayRef(static_cast<const float *>(output.tensor.data),
                             runtime::getElementCount(output.tensor)));
    progress.advance();
  }
  return ranges;
}

static LogicalResult calibrate(func::FuncOp method,
                               const SampleOptions &options) {
  if (!method.getBody().hasOneBlock())
    return method.emitError("expected a body of one block");
  SmallVector<Value> taps = findTaps(method);
  std::unique_ptr<runtime::Module> runner =
      compileForHost(*createTappedCopy(method, taps));
  if (!runner)
    return failure();
  FailureOr<Samples> data =
      Samples::open(options, runner->getProgram().getMethod(0),
                    UnknownLoc::get(method.getContext()));
  if (failed(data))
    return failure();
  FailureOr<SmallVector<Interval>> ranges = observe(*runner, *data);
  if (failed(ranges))
    return failure();

  OpBuilder builder(method);
  for (auto [tap, range] : llvm::zip(taps, *ranges)) {
    builder.setInsertionPointAfterValue(tap);
    auto op = graph::RangeOp::create(builder, tap.getLoc(), tap,
                                     APFloat(range.min), APFloat(range.max));
    tap.replaceAllUsesExcept(op, op);
  }
  return success();
}

namespace {
struct CalibratePass : impl::CalibratePassBase<CalibratePass> {
  using CalibratePassBase::CalibratePassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    addHostCompilationDialects(registry);
  }

  void runOnOperation() override {
    if (samples.path.empty())
      samples.path = data;
    for (auto method : getOperation().getOps<func::FuncOp>())
      if (failed(calibrate(method, samples)))
        return signalPassFailure();
  }

  SampleOptions samples;
};
} // namespace

std::unique_ptr<Pass> createCalibratePass(const SampleOptions &samples) {
  auto pass = std::make_unique<CalibratePass>();
  pass->samples = samples;
  return pass;
}

} // namespace mlir::precast
