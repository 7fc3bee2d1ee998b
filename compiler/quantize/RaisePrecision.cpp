#include "compiler/quantize/RaisePrecision.h"

#include "compiler/quantize/Judge.h"
#include "compiler/support/Diagnostics.h"
#include "compiler/support/Progress.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast {

using namespace graph;

/// Ranking layers takes a run for each, and needs less care than the verdict.
static constexpr size_t kSamplesToRank = 4;

/// A layer also pays for each element that it reads and writes more widely.
static constexpr double kMultipliesPerElement = 32;

/// The next step up, or null.
static const Precision *getWider(const Precision &precision,
                                 bool allowsFloats) {
  return findPrecision(llvm::StringSwitch<StringRef>(precision.name)
                           .Case("w4a16", "w8a16")
                           .Case("w8a8", allowsFloats ? "w8" : "w8a16")
                           .Case("w8a16", allowsFloats ? "w8" : "fp16")
                           .Case("w4", "w8")
                           .Case("w8", "fp16")
                           .Case("fp16", "fp32")
                           .Default(""));
}

static int64_t countWeights(Operation *op) {
  return getElementCount(op->getOperand(isa<GatherOp>(op) ? 0 : 1));
}

static double countMultiplies(Operation *op) {
  std::optional<Layer> layer = Layer::get(op);
  return layer ? double(layer->getPatchCount()) * countWeights(op) : 0;
}

/// What raising `op` costs beside raising another: size if its weights grow,
/// and otherwise time.
static double getCost(Operation *op, const Precision &from,
                      const Precision &to) {
  if (from.weightBits != to.weightBits)
    return countWeights(op);
  return countMultiplies(op) +
         kMultipliesPerElement * (getElementCount(op->getOperand(0)) +
                                  getElementCount(op->getResult(0)));
}

namespace {
struct Candidate {
  Operation *op;
  /// Of the outputs, with only this op quantized.
  double sqnr;
};

/// Every op has at least the precision `floor`, and some the next one up.
class Search {
public:
  Search(const MethodVariants &method, const NodeNames &names,
         const Widths &widths, Judge &judge, const Recipe &given,
         double target);

  FailureOr<Recipe> run();

private:
  Recipe makeRecipe(const Precision &all,
                    ArrayRef<Candidate> raised = {}) const;
  FailureOr<bool> passes(const Recipe &recipe);
  FailureOr<SmallVector<Candidate>> rank();
  FailureOr<SmallVector<Candidate>>
  findShortestStart(ArrayRef<Candidate> list, ArrayRef<Candidate> besides);
  FailureOr<SmallVector<Candidate>> choose(ArrayRef<Candidate> ranked);
  void report(const Recipe &recipe, ArrayRef<Candidate> raised,
              double before) const;
  InFlightDiagnostic refuse(const OutputError &best) const;

  const NodeNames &names;
  Judge &judge;
  const Recipe &given;
  double target;
  Location loc;
  /// Of the names of this method's ops.
  std::string prefix;
  /// The layers and tables, and those of them that no override pins.
  SmallVector<Operation *> layers, movable;
  bool allowsFloats = true;
  const Precision *floor, *wider = nullptr;
  /// Of the last recipe that passed, and of the best that did not.
  OutputError passed, missed;
};
} // namespace

Search::Search(const MethodVariants &method, const NodeNames &names,
               const Widths &widths, Judge &judge, const Recipe &given,
               double target)
    : names(names), judge(judge), given(given), target(target),
      loc(UnknownLoc::get(method.name.getContext())),
      prefix(names.getPrefix(method.name)), floor(given.scheme) {
  method.getLead().walk([&](Operation *op) {
    if (!Layer::get(op) && !isTableLookup(op))
      return;
    layers.push_back(op);
    if (!given.findOverride(op, names))
      movable.push_back(op);
    allowsFloats &= widths.getRules(op).allowsFloats;
  });
}

Recipe Search::makeRecipe(const Precision &all,
                          ArrayRef<Candidate> raised) const {
  Recipe recipe = given;
  recipe.overrides.clear();
  if (&all != given.scheme)
    recipe.overrides.push_back({prefix + "*", &all});
  for (const Candidate &each : raised)
    recipe.overrides.push_back({names.get(each.op).str(), wider});
  llvm::append_range(recipe.overrides, given.overrides);
  return recipe;
}

FailureOr<bool> Search::passes(const Recipe &recipe) {
  Progress progress("trying other precisions");
  FailureOr<OutputError> error = judge.measure(recipe);
  if (failed(error))
    return failure();
  if (error->sqnr >= target)
    passed = *error;
  else if (missed.name.empty() || error->sqnr > missed.sqnr)
    missed = *error;
  return error->sqnr >= target;
}

/// By how much noise each takes away for its cost, most first.
FailureOr<SmallVector<Candidate>> Search::rank() {
  SmallVector<Operation *> ops =
      llvm::filter_to_vector(movable, [&](Operation *op) {
        return !isTableLookup(op) || floor->weightBits != wider->weightBits;
      });
  Progress progress("measuring each layer", ops.size());
  SmallVector<Candidate> candidates;
  Recipe probe = given;
  for (Operation *op : ops) {
    probe.overrides = {{"*", findPrecision("fp32")},
                       {names.get(op).str(), floor}};
    FailureOr<OutputError> error = judge.measure(probe, kSamplesToRank);
    if (failed(error))
      return failure();
    candidates.push_back({op, error->sqnr});
    progress.advance();
  }
  auto getKey = [&](const Candidate &each) {
    return std::pair(each.sqnr +
                         10 * std::log10(getCost(each.op, *floor, *wider)),
                     names.get(each.op));
  };
  llvm::sort(candidates, [&](const Candidate &lhs, const Candidate &rhs) {
    return getKey(lhs) < getKey(rhs);
  });
  return candidates;
}

/// The fewest from the start of `list` that pass along with `besides`, as all
/// of it is known to.
FailureOr<SmallVector<Candidate>>
Search::findShortestStart(ArrayRef<Candidate> list,
                          ArrayRef<Candidate> besides) {
  auto take = [&](size_t count) {
    return llvm::to_vector(
        llvm::concat<const Candidate>(list.take_front(count), besides));
  };
  size_t least = besides.empty() ? 1 : 0, enough = list.size();
  while (least < enough) {
    size_t count = (least + enough) / 2;
    FailureOr<bool> isEnough = passes(makeRecipe(*floor, take(count)));
    if (failed(isEnough))
      return failure();
    if (*isEnough)
      enough = count;
    else
      least = count + 1;
  }
  return take(enough);
}

FailureOr<SmallVector<Candidate>> Search::choose(ArrayRef<Candidate> ranked) {
  FailureOr<SmallVector<Candidate>> chosen = findShortestStart(ranked, {});
  if (failed(chosen) || chosen->size() < 2)
    return chosen;
  // The last may have been more than enough, and so spare some before it.
  return findShortestStart(ArrayRef(*chosen).drop_back(), chosen->back());
}

InFlightDiagnostic Search::refuse(const OutputError &best) const {
  return emitError(loc) << llvm::formatv(
                               "no quantized program reaches {0} dB; the best "
                               "that was tried gives {1:F1} dB for {2}",
                               llvm::format("%g", target), best.sqnr,
                               makePrintable(prefix + best.name))
                               .str();
}

void Search::report(const Recipe &recipe, ArrayRef<Candidate> raised,
                    double before) const {
  std::string text = llvm::formatv(
      "{0} has {1:F1} dB on the {2} sample(s) set aside",
      makePrintable(prefix + passed.name), passed.sqnr, judge.getSampleCount());
  llvm::raw_string_ostream stream(text);
  if (recipe.overrides.size() == given.overrides.size()) {
    emitRemark(loc) << text << ", so nothing was raised";
    return;
  }
  double bytes = 0, multiplies = 0, slower = 0;
  for (Operation *op : layers) {
    const Precision &was = given.getPrecision(op, names),
                    &now = recipe.getPrecision(op, names);
    bytes += countWeights(op) * (now.weightBits - was.weightBits) / 8.0;
    multiplies += countMultiplies(op);
    slower += now.activationBits > was.activationBits ? countMultiplies(op) : 0;
  }
  stream << llvm::formatv(", up from {0:F1} dB. That adds about {1:F0} kB of "
                          "weights, and widens {2:F0}% of the multiplications.",
                          before, bytes / 1000,
                          100 * slower / std::max(multiplies, 1.0));
  if (floor != given.scheme)
    stream << "\n  every op is raised to " << floor->name;
  for (const Candidate &each : raised)
    stream << llvm::formatv("\n  raised to {0}: {1} (alone it gave {2:F1} dB)",
                            wider->name, makePrintable(names.get(each.op)),
                            each.sqnr);
  emitRemark(loc) << text;
}

FailureOr<Recipe> Search::run() {
  FailureOr<bool> isEnough = passes(given);
  if (failed(isEnough))
    return failure();
  double before = missed.sqnr;
  if (*isEnough) {
    report(given, {}, before);
    return given;
  }
  // Find the step of the ladder on which the answer lies.
  for (;; floor = wider) {
    wider = getWider(*floor, allowsFloats);
    if (!wider)
      return refuse(missed);
    isEnough = passes(makeRecipe(*wider));
    if (failed(isEnough))
      return failure();
    if (*isEnough)
      break;
  }

  FailureOr<SmallVector<Candidate>> raised = rank();
  if (failed(raised))
    return failure();
  isEnough = passes(makeRecipe(*floor, *raised));
  if (failed(isEnough))
    return failure();
  // Otherwise the error comes from ops that are near no layer.
  if (*isEnough)
    raised = choose(*raised);
  if (failed(raised))
    return failure();
  if (wider->weightBits == kFloatBits &&
      (!*isEnough || raised->size() == layers.size()))
    return refuse(missed);
  if (!*isEnough) {
    floor = wider;
    raised->clear();
  }
  Recipe recipe = makeRecipe(*floor, *raised);
  report(recipe, *raised, before);
  return recipe;
}

LogicalResult raisePrecision(const MethodVariants &method,
                             const NodeNames &names,
                             ArrayRef<NamedBackend> backends,
                             const QuantizeOptions &options, Recipe &recipe,
                             NarrowWeights &narrow) {
  FailureOr<Judge> judge = Judge::create(method, options, narrow);
  if (failed(judge))
    return failure();
  Widths widths(method.getLead(), recipe, names, backends);
  FailureOr<Recipe> raised =
      Search(method, names, widths, *judge, recipe, *options.minSqnr).run();
  if (succeeded(raised))
    recipe = std::move(*raised);
  return raised;
}

} // namespace mlir::precast
