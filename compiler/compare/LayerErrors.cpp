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

LayerErrors::LayerErrors(runtime::Module &program, runtime::Module &corrected,
                         runtime::Method method, std::vector<Probe> probes)
    : program(program), corrected(corrected), method(method) {
  for (Probe &probe : probes)
    measures.push_back({std::move(probe)});
}

void LayerErrors::resetState() {
  program.getSession().resetState();
  corrected.getSession().resetState();
}

runtime::Result<std::vector<runtime::Value>>
LayerErrors::run(runtime::Module &module, Values inputs, Visitor visit) {
  runtime::Session &session = module.getSession();
  auto next = measures.begin();
  // No branch passes over a probe, so each is seen right after its instruction.
  auto visitBefore = [&](uint32_t position) {
    for (; next != measures.end() && next->probe.position < position; ++next)
      if (auto tensor = session.getTensor(method, next->probe.tensor);
          tensor.ok())
        visit(*next, *tensor);
  };
  Callback observer(visitBefore);
  auto outputs = module.run(method, inputs, {}, &observer);
  if (outputs.ok())
    visitBefore(UINT32_MAX);
  return outputs;
}

runtime::Result<std::vector<runtime::Value>> LayerErrors::add(Values inputs,
                                                              Values taps) {
  auto outputs =
      run(corrected, inputs, [&](Measure &each, const runtime::Tensor &tensor) {
        if (!isMatched)
          each.match = choose(each.probe.candidates, readReals(tensor), taps);
        if (!each.match)
          return;
        std::vector<double> expected = readReals(taps[each.match->tap]);
        measure(*each.match, expected, readReals(tensor), each.own);
        overwrite(tensor, *each.match, std::move(expected));
      });
  if (!outputs.ok())
    return outputs;
  isMatched = true;
  return run(program, inputs,
             [&](Measure &each, const runtime::Tensor &tensor) {
               if (each.match)
                 measure(*each.match, readReals(taps[each.match->tap]),
                         readReals(tensor), each.accumulated);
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
    return each.nodes == layer.nodes && each.namesake == layer.namesake;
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
  // A node, and an instruction of it that could not be measured.
  using Parts = std::set<std::pair<std::string, uint32_t>>;
  // For each tensor, the parts whose error it holds and no row has shown.
  std::map<uint32_t, Parts> unmeasured;
  // Those that lead to a row of their own node.
  Parts preparations;
  std::vector<std::pair<const Measure *, Parts>> rows;
  std::set<const void *> reported = {nullptr};
  for (const Measure &each : measures) {
    const Probe &probe = each.probe;
    Parts parts;
    const schema::Call &call =
        *table.instructions()->Get(probe.position)->operation_as_Call();
    for (uint32_t input : runtime::toSpan(call.inputs()))
      parts.merge(Parts(unmeasured[getBase(table, input)]));
    if (each.match) {
      for (const auto &part : parts)
        if (llvm::is_contained(probe.nodes, part.first))
          preparations.insert(part);
      if (reported.insert(each.match->origin).second)
        rows.emplace_back(&each, parts);
      parts.clear();
    } else {
      // One part of each node is enough, however long a recurrence is.
      for (const std::string &node : probe.nodes)
        if (auto next = parts.lower_bound({node, 0});
            next == parts.end() || next->first != node)
          parts.emplace(node, probe.position);
    }
    unmeasured[getBase(table, probe.tensor)] = std::move(parts);
  }

  std::vector<LayerError> layers;
  for (const auto &[each, parts] : rows) {
    // Layers that read one tensor share its rounding, under the first one's
    // name.
    std::set<std::string> includes;
    for (const auto &part : parts)
      if (!preparations.count(part))
        includes.insert(part.first);
    merge({ArrayRef(each->probe.nodes).take_front(each->match->nodeCount),
           {includes.begin(), includes.end()},
           each->probe.position,
           each->own,
           each->accumulated,
           each->match->namesake},
          layers);
  }
  llvm::sort(layers, [](const LayerError &lhs, const LayerError &rhs) {
    return std::pair(lhs.own.getSqnr(), lhs.position) <
           std::pair(rhs.own.getSqnr(), rhs.position);
  });
  return layers;
}

} // namespace mlir::precast
