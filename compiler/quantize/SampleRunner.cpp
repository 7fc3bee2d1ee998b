#include "compiler/quantize/SampleRunner.h"

#include "compiler/support/Progress.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/States.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::precast {

using namespace graph;

/// It gives `taps`, then the number of its `variant` if it is one, and it still
/// updates its states.
static func::FuncOp createTappedCopy(func::FuncOp function,
                                     ArrayRef<Value> taps,
                                     ArrayRef<size_t> ranks,
                                     std::optional<int64_t> variant) {
  IRMapping mapping;
  func::FuncOp copy = function.clone(mapping);
  Operation *terminator = copy.front().getTerminator();
  OpBuilder ops(terminator);
  graph::Builder builder(ops, ops.getUnknownLoc());
  SmallVector<Value> results;
  for (auto [tap, rank] : llvm::zip(taps, ranks))
    results.push_back(
        tap ? builder.expandToRank(mapping.lookup(tap), rank)
            : builder.constant(ArrayRef<float>(), Shape(rank, 0)));
  if (variant)
    results.push_back(builder.indices(*variant, {}));

  SmallVector<DictionaryAttr> ports(results.size(), ops.getDictionaryAttr({}));
  for (const StateUse &use : getStateUses(copy))
    if (use.after) {
      results.push_back(use.after->get());
      ports.push_back(copy.getResultAttrDict(use.after->getOperandNumber()));
    }
  terminator->setOperands(results);
  copy.removeResAttrsAttr();
  copy.setType(ops.getFunctionType(copy.getArgumentTypes(),
                                   terminator->getOperandTypes()));
  copy.setAllResultAttrs(ports);
  return copy;
}

/// The methods before `method` that write a state which it reads, directly or
/// by way of each other. They are in order, and have samples.
static SmallVector<MethodVariants>
findEarlierMethods(const MethodVariants &method,
                   const QuantizeOptions &options) {
  DenseSet<StringAttr> read;
  SmallVector<MethodVariants> found;
  SmallVector<MethodVariants> all =
      getMethods(method.getLead()->getParentOfType<ModuleOp>());
  for (const MethodVariants &each : llvm::reverse(all)) {
    SmallVector<StateUse> uses = getStateUses(each.getLead());
    bool feeds = !options.getSamples(each.name).path.empty() &&
                 llvm::any_of(uses, [&](const StateUse &use) {
                   return use.after && read.contains(use.name);
                 });
    if (feeds)
      found.insert(found.begin(), each);
    if (feeds || each.name == method.name)
      for (const StateUse &use : uses)
        if (!use.before.use_empty())
          read.insert(use.name);
  }
  return found;
}

FailureOr<SampleRunner> SampleRunner::create(const MethodVariants &method,
                                             ArrayRef<SmallVector<Value>> taps,
                                             const QuantizeOptions &options) {
  Location loc = UnknownLoc::get(method.name.getContext());
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  for (const MethodVariants &each : findEarlierMethods(method, options))
    for (func::FuncOp function : each.functions)
      module->push_back(function.clone());
  bool hasVariants = method.functions.size() > 1;
  // The variants of a method must agree on the ranks of its outputs.
  SmallVector<size_t> ranks(taps.front().size());
  for (ArrayRef<Value> own : taps)
    for (auto [rank, tap] : llvm::zip(ranks, own))
      rank = std::max(rank, tap ? getShape(tap).size() : 1);
  for (auto [variant, function] : llvm::enumerate(method.functions))
    module->push_back(createTappedCopy(
        function, taps[variant], ranks,
        hasVariants ? std::optional<int64_t>(variant) : std::nullopt));
  std::unique_ptr<runtime::Module> program = compileForHost(*module);
  if (!program)
    return failure();

  std::vector<Feed> feeds;
  for (size_t index : llvm::seq(program->getProgram().getMethodCount())) {
    runtime::Method each = program->getProgram().getMethod(index);
    FailureOr<Samples> samples =
        Samples::open(options.getSamples(each.getName()), each, loc);
    if (failed(samples))
      return failure();
    feeds.push_back({each, std::move(*samples)});
  }
  Feed own = std::move(feeds.back());
  feeds.pop_back();
  return SampleRunner(std::move(program), std::move(own), std::move(feeds),
                      hasVariants);
}

FailureOr<std::vector<runtime::Value>> SampleRunner::runSample(const Feed &feed,
                                                               size_t index) {
  FailureOr<Sample> sample = feed.samples.read(index, feed.method);
  if (failed(sample))
    return failure();
  auto outputs = program->run(feed.method, sample->inputs);
  if (!outputs.ok())
    return feed.samples.emitError(index) << Twine(outputs.status().message());
  return std::move(*outputs);
}

LogicalResult SampleRunner::startSequence() {
  program->getSession().resetState();
  // A method with fewer sequences starts over.
  for (Feed &feed : earlier)
    do {
      if (failed(runSample(feed, feed.next)))
        return failure();
      feed.next = (feed.next + 1) % feed.samples.size();
    } while (!feed.samples.startsSequence(feed.next));
  return success();
}

LogicalResult SampleRunner::run(ArrayRef<size_t> indices, StringRef label,
                                function_ref<void(const Results &)> take) {
  std::optional<Progress> progress;
  if (!label.empty())
    progress.emplace(label, indices.size());
  for (Feed &feed : earlier)
    feed.next = 0;
  bool hasState = program->getMemoryNeeds().state > 0;
  for (size_t position = 0, index = 0; position < indices.size(); ++index) {
    // Those in between matter only for the state that they leave.
    if (!hasState)
      index = indices[position];
    else if (own.samples.startsSequence(index) && failed(startSequence()))
      return failure();
    FailureOr<std::vector<runtime::Value>> outputs = runSample(own, index);
    if (failed(outputs))
      return failure();
    if (index != indices[position])
      continue;
    ArrayRef<runtime::Value> values = *outputs;
    size_t variant =
        hasVariants
            ? *static_cast<const int64_t *>(values.consume_back().tensor.data)
            : 0;
    take({position++, variant, values});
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
