#include "compiler/compare/LayerErrors.h"

#include "compiler/compare/Reals.h"
#include "runtime/core/SchemaViews.h"

#include <map>
#include <set>

namespace mlir::precast {

namespace schema = ::precast::schema;

/// Unrelated tensors are about 0 dB apart.
static constexpr double kMinSqnrOfResult = 10;
/// Higher, since the input may have been rescaled before it was quantized.
static constexpr double kMinSqnrOfFusedInput = 20;

static void measure(const Candidate &candidate, ArrayRef<double> expected,
                    std::vector<double> actual, ErrorSums &sums) {
  ArrayRef<float> factors = candidate.factors;
  for (auto [index, value] : llvm::enumerate(actual))
    value = std::min(std::max(factors.empty()
                                  ? value
                                  : value * factors[index % factors.size()],
                              candidate.min),
                     candidate.max);
  sums.add(expected, actual);
}

static void overwrite(const runtime::Tensor &tensor, const Candidate &candidate,
                      std::vector<double> values) {
  if (ArrayRef<float> factors = candidate.factors; !factors.empty())
    for (auto [index, value] : llvm::enumerate(values))
      value /= factors[index % factors.size()];
  // A type that cannot be written keeps the program's own values.
  (void)writeReals(values, tensor);
}

static std::optional<Candidate> choose(ArrayRef<Candidate> candidates,
                                       const std::vector<double> &actual,
                                       LayerErrors::Values taps) {
  bool isCertain = llvm::any_of(candidates, [](const Candidate &each) {
    return each.role == Candidate::Certain;
  });
  std::optional<Candidate> best;
  ErrorSums bestSums;
  for (const Candidate &candidate : candidates) {
    if (isCertain && candidate.role != Candidate::Certain)
      continue;
    ErrorSums sums;
    measure(candidate, readReals(taps[candidate.tap]), actual, sums);
    if (!best || sums.getSqnr() > bestSums.getSqnr()) {
      best = candidate;
      bestSums = sums;
    }
  }
  if (!best || isCertain)
    return best;
  double needed =
      best->role == Candidate::Result ? kMinSqnrOfResult : kMinSqnrOfFusedInput;
  if (best->role == Candidate::Input || !bestSums.hasSignal() ||
      bestSums.getSqnr() < needed)
    return std::nullopt;
  return best;
}

namespace {
struct Callback final : runtime::Observer {
  explicit Callback(function_ref<void(uint32_t)> call) : call(call) {}
  void enterInstruction(uint32_t position) override { call(position); }

  function_ref<void(uint32_t)> call;
};
} // namespace

LayerErrors::LayerErrors(runtime::Module &program, runtime::Method method,
                         std::vector<Probe> probes)
    : program(program), method(method) {
  for (Probe &probe : probes)
    measures.push_back({std::move(probe)});
}

runtime::Result<std::vector<runtime::Value>> LayerErrors::run(Values inputs,
                                                              Visitor visit) {
  runtime::Session &session = program.getSession();
  auto next = measures.begin();
  // No branch passes over a probe, so each is seen right after its instruction.
  auto visitBefore = [&](uint32_t position) {
    for (; next != measures.end() && next->probe.position < position; ++next)
      if (auto tensor = session.getTensor(method, next->probe.tensor);
          tensor.ok())
        visit(*next, *tensor);
  };
  Callback observer(visitBefore);
  session.resetState();
  auto outputs = program.run(method, inputs, {}, &observer);
  if (outputs.ok())
    visitBefore(UINT32_MAX);
  return outputs;
}

runtime::Result<std::vector<runtime::Value>> LayerErrors::add(Values inputs,
                                                              Values taps) {
  auto corrected =
      run(inputs, [&](Measure &each, const runtime::Tensor &tensor) {
        if (!isMatched)
          each.match = choose(each.probe.candidates, readReals(tensor), taps);
        if (!each.match)
          return;
        std::vector<double> expected = readReals(taps[each.match->tap]);
        measure(*each.match, expected, readReals(tensor), each.own);
        overwrite(tensor, *each.match, std::move(expected));
      });
  if (!corrected.ok())
    return corrected;
  isMatched = true;
  return run(inputs, [&](Measure &each, const runtime::Tensor &tensor) {
    if (each.match)
      measure(*each.match, readReals(taps[each.match->tap]), readReals(tensor),
              each.accumulated);
  });
}

static uint32_t getBase(const schema::Method &method, uint32_t index) {
  const schema::Tensor &tensor = *method.tensors()->Get(index);
  return tensor.storage() == schema::Storage::View ? tensor.base() : index;
}

/// Several instructions may have the same nodes. Their row has the worst error
/// of their own, and the accumulated one of the last.
static void merge(LayerError layer, std::vector<LayerError> &layers) {
  auto same = llvm::find_if(layers, [&](const LayerError &each) {
    return each.nodes == layer.nodes;
  });
  if (same == layers.end())
    return layers.push_back(std::move(layer));
  if (layer.position != same->position ||
      layer.accumulated.getSqnr() < same->accumulated.getSqnr())
    same->accumulated = layer.accumulated;
  if (layer.own.getSqnr() < same->own.getSqnr())
    same->own = layer.own;
  same->position = layer.position;
  for (const std::string &node : layer.includes)
    if (!llvm::is_contained(same->includes, node))
      same->includes.push_back(node);
}

std::vector<LayerError> LayerErrors::getResults() const {
  const schema::Method &table = method.getSchema();
  std::vector<LayerError> layers;
  std::set<const void *> reported = {nullptr};
  // For each tensor, the nodes whose error it holds and no row has shown.
  std::map<uint32_t, std::set<std::string>> unmeasured;
  for (const Measure &each : measures) {
    const Probe &probe = each.probe;
    std::set<std::string> nodes;
    const schema::Call &call =
        *table.instructions()->Get(probe.position)->operation_as_Call();
    for (uint32_t input : runtime::toSpan(call.inputs()))
      nodes.merge(std::set(unmeasured[getBase(table, input)]));
    for (const std::string &node : probe.nodes)
      if (each.match)
        nodes.erase(node);
      else
        nodes.insert(node);
    if (each.match && reported.insert(each.match->origin).second)
      merge({ArrayRef(probe.nodes).take_front(each.match->nodeCount),
             {nodes.begin(), nodes.end()},
             probe.position,
             each.own,
             each.accumulated},
            layers);
    unmeasured[getBase(table, probe.tensor)] =
        each.match ? std::set<std::string>() : nodes;
  }
  // Layers that read one tensor share its rounding, under the first one's name.
  std::set<std::string> shown;
  for (const LayerError &layer : layers)
    shown.insert(layer.nodes.begin(), layer.nodes.end());
  for (LayerError &layer : layers)
    llvm::erase_if(layer.includes,
                   [&](const std::string &node) { return shown.count(node); });
  llvm::sort(layers, [](const LayerError &lhs, const LayerError &rhs) {
    return std::pair(lhs.own.getSqnr(), lhs.position) <
           std::pair(rhs.own.getSqnr(), rhs.position);
  });
  return layers;
}

} // namespace mlir::precast
