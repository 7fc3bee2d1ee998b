#include "compiler/compare/Probes.h"

#include "compiler/compare/Reachability.h"
#include "compiler/compare/Reals.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/GraphOps.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast {

namespace schema = ::precast::schema;
using namespace graph;

/// An unrolled recurrence gives one name to any number of ops.
static constexpr size_t kMaxOpsOfNode = 32;

template <typename... Ops>
static Value lookThrough(Value value) {
  while (isa_and_nonnull<Ops...>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

/// The length of `nodes` up to the last that made `value`, or 0 if none did.
static size_t countNodesUpTo(Value value, ArrayRef<std::string> nodes) {
  SmallVector<StringRef> makers = getSourceNames(value.getLoc());
  while (!nodes.empty() && !llvm::is_contained(makers, nodes.back()))
    nodes = nodes.drop_back();
  return nodes.size();
}

/// An importer puts a location inside the name of a node that repeats one.
static const void *findNamesake(Value value) {
  const void *mark = nullptr;
  value.getLoc()->walk([&](Location part) {
    if (auto named = dyn_cast<NameLoc>(part);
        named && !isa<UnknownLoc>(named.getChildLoc()))
      mark = named.getAsOpaquePointer();
    return WalkResult::advance();
  });
  return mark;
}

namespace {
class ProbeFinder {
public:
  ProbeFinder(func::FuncOp model, const schema::Method &method,
              ArrayRef<Reach> reach, llvm::SetVector<Value> &taps)
      : method(method), reach(reach), taps(taps) {
    for (Operation &op : model.front().without_terminator())
      if (!isa<ConstantOp>(op) && !isView(&op))
        for (StringRef node : getSourceNames(op.getLoc()))
          opsOfNode[node].push_back(&op);
    for (auto [position, instruction] :
         llvm::enumerate(*method.instructions())) {
      sources.push_back(splitSource(
          reach[position] == Reach::Never ? nullptr : instruction->source()));
      for (const std::string &node : sources.back())
        lastMention[node] = position;
    }
    if (method.equalizations())
      for (const schema::Equalization *each : *method.equalizations())
        for (const flatbuffers::String *node : *each->nodes())
          factorsOfNode[node->string_view()] =
              ArrayRef(each->factors()->data(), each->factors()->size());
  }

  std::vector<Probe> find() {
    std::vector<Probe> probes;
    for (auto [position, instruction] :
         llvm::enumerate(*method.instructions())) {
      const schema::Call *call = instruction->operation_as_Call();
      if (!call || reach[position] != Reach::Once || sources[position].empty())
        continue;
      for (uint32_t index : runtime::toSpan(call->outputs())) {
        runtime::Tensor tensor =
            runtime::describeTensor(*method.tensors()->Get(index));
        if (!holdsReals(tensor))
          continue;
        Probe probe{uint32_t(position), index, sources[position], {}};
        addCandidates(probe, tensor, /*hasSiblings=*/countReals(*call) > 1);
        probes.push_back(std::move(probe));
      }
    }
    return probes;
  }

private:
  /// The names are joined by commas, which a name may hold too.
  std::vector<std::string>
  splitSource(const flatbuffers::String *source) const {
    constexpr size_t kMaxPiecesOfName = 8;
    SmallVector<StringRef> pieces;
    if (source && source->size() > 0)
      StringRef(source->string_view()).split(pieces, ", ");
    std::vector<std::string> nodes;
    for (ArrayRef<StringRef> rest = pieces; !rest.empty();) {
      size_t count = std::min(rest.size(), kMaxPiecesOfName);
      while (count > 1 &&
             !opsOfNode.contains(llvm::join(rest.take_front(count), ", ")))
        --count;
      nodes.push_back(llvm::join(rest.take_front(count), ", "));
      rest = rest.drop_front(count);
    }
    return nodes;
  }

  size_t countReals(const schema::Call &call) const {
    return llvm::count_if(runtime::toSpan(call.outputs()), [&](uint32_t index) {
      return holdsReals(runtime::describeTensor(*method.tensors()->Get(index)));
    });
  }

  ArrayRef<Operation *> getOps(StringRef node) const {
    auto found = opsOfNode.find(node);
    return found == opsOfNode.end()
               ? ArrayRef<Operation *>()
               : ArrayRef(found->second).take_back(kMaxOpsOfNode);
  }

  /// A partition with several results may give that of any of its nodes.
  void addCandidates(Probe &probe, const runtime::Tensor &tensor,
                     bool hasSiblings) {
    ArrayRef<std::string> nodes = probe.nodes;
    // A view at the end has a name, but no op that computes.
    while (nodes.size() > 1 && getOps(nodes.back()).empty())
      nodes = nodes.drop_back();
    for (const std::string &node :
         llvm::reverse(hasSiblings ? nodes : nodes.take_back()))
      for (Operation *op : llvm::reverse(getOps(node))) {
        if (!isa<KernelOp>(op))
          continue;
        bool isCertain =
            !hasSiblings && op == getOps(node).back() &&
            lastMention.at(node) == probe.position &&
            getShape(op->getResult(0)) == ArrayRef(tensor.extents, tensor.rank);
        add(probe, tensor, op->getResult(0),
            isCertain ? Candidate::Certain : Candidate::Result);
      }
    for (Operation *op : getOps(nodes.back()))
      for (Value operand : op->getOperands()) {
        Value input = lookThrough<ReshapeOp>(operand);
        bool isFused = tensor.isQuantized() && countNodesUpTo(input, nodes) > 0;
        add(probe, tensor, input,
            isFused ? Candidate::FusedInput : Candidate::Input);
      }
  }

  void add(Probe &probe, const runtime::Tensor &tensor, Value value,
           Candidate::Role role) {
    if (!holdsReals(value) || getConstantAttr(value) ||
        getElementCount(value) != runtime::getElementCount(tensor))
      return;
    ClampOp clamp = value.hasOneUse() && !isQuantized(value)
                        ? dyn_cast<ClampOp>(*value.user_begin())
                        : nullptr;
    Value tap = clamp ? clamp.getResult() : value;
    Value origin = lookThrough<DequantizeOp, ReshapeOp, TransposeOp>(tap);
    Candidate candidate{
        role, getTapIndex(tap),
        isa<BlockArgument>(origin) ? nullptr : origin.getAsOpaquePointer(),
        role == Candidate::FusedInput ? countNodesUpTo(value, probe.nodes)
                                      : probe.nodes.size()};
    candidate.namesake = findNamesake(value);
    if (clamp) {
      candidate.min = clamp.getMin().convertToFloat();
      candidate.max = clamp.getMax().convertToFloat();
    }
    // The transposes around an equalized node have its name, and no factors.
    for (StringRef node : llvm::reverse(getSourceNames(value.getLoc())))
      if (ArrayRef<float> factors = factorsOfNode.lookup(node);
          !factors.empty() && !getShape(value).empty() &&
          int64_t(factors.size()) == getShape(value).back()) {
        probe.candidates.push_back(candidate);
        probe.candidates.back().factors = factors;
        break;
      }
    probe.candidates.push_back(candidate);
  }

  size_t getTapIndex(Value tap) {
    taps.insert(tap);
    return llvm::find(taps, tap) - taps.begin();
  }

  const schema::Method &method;
  ArrayRef<Reach> reach;
  llvm::SetVector<Value> &taps;
  llvm::StringMap<SmallVector<Operation *>> opsOfNode;
  llvm::StringMap<ArrayRef<float>> factorsOfNode;
  /// For each instruction.
  std::vector<std::vector<std::string>> sources;
  llvm::StringMap<size_t> lastMention;
};
} // namespace

/// The registers by which `program` picks the variant that `model` is.
static Registers getInputRegisters(func::FuncOp model,
                                   const runtime::Method &program) {
  Registers registers;
  const schema::Method &method = program.getSchema();
  for (auto [index, argument] : llvm::enumerate(model.getArguments())) {
    auto name =
        model.getArgAttrOfType<StringAttr>(index, GraphDialect::kNameAttrName);
    runtime::Result<size_t> input =
        program.findInput(name ? name.getValue() : "");
    if (!input.ok())
      continue;
    const schema::Port &port = *method.inputs()->Get(*input);
    if (port.kind() != schema::ValueKind::Tensor) {
      if (auto fixed = model.getArgAttrOfType<IntegerAttr>(
              index, GraphDialect::kScalarAttrName))
        registers[port.index()] = fixed.getValue().getZExtValue();
      continue;
    }
    for (auto [extent, value] :
         llvm::zip(*method.tensors()->Get(port.index())->extents(),
                   getShape(argument)))
      if (extent->reg() >= 0)
        registers[extent->reg()] = value;
  }
  return registers;
}

std::vector<Probe> findProbes(func::FuncOp model,
                              const runtime::Method &program,
                              const runtime::Session &session,
                              llvm::SetVector<Value> &taps) {
  return ProbeFinder(
             model, program.getSchema(),
             findReach(program, getInputRegisters(model, program), session),
             taps)
      .find();
}

} // namespace mlir::precast
