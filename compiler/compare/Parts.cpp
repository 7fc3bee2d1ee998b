#include "compiler/compare/Parts.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/GraphOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace mlir::precast {

using namespace graph;

/// More than this are the steps of a sequence, and not things of several kinds.
static constexpr size_t kMaxParts = 64;
/// A head is a few ops deep, and the stack is finite.
static constexpr int kMaxDepth = 64;

static std::string getSource(Value value) {
  if (auto input = dyn_cast<BlockArgument>(value))
    if (auto method = dyn_cast<func::FuncOp>(input.getOwner()->getParentOp()))
      if (auto name = method.getArgAttrOfType<StringAttr>(
              input.getArgNumber(), GraphDialect::kNameAttrName))
        return name.str();
  SmallVector<StringRef> names = getSourceNames(value.getLoc());
  return names.empty() ? "" : names.back().str();
}

static Type getOwnersType(Value value) {
  return getTensorType(value).clone(
      IntegerType::get(value.getContext(), 8, IntegerType::Unsigned));
}

/// Moves the owners of `operands` as `kernel` moves their elements.
static Parts move(KernelSpec kernel, ValueRange operands,
                  SmallVector<const void *> owners, Value result,
                  std::vector<std::string> sources) {
  Parts parts{std::move(sources),
              std::vector<uint8_t>(getElementCount(result))};
  owners.push_back(parts.owners.data());
  KernelInvocation call(std::move(kernel),
                        llvm::map_to_vector(operands, getOwnersType),
                        getOwnersType(result));
  return succeeded(call.run(owners, nullptr)) ? parts : Parts();
}

/// A slice may leave some parts out.
static Parts dropUnused(Parts parts) {
  std::array<bool, kMaxParts> isUsed = {};
  for (uint8_t owner : parts.owners)
    isUsed[owner] = true;
  std::array<uint8_t, kMaxParts> numbers = {};
  std::vector<std::string> sources;
  for (auto [index, source] : llvm::enumerate(parts.sources))
    if (isUsed[index]) {
      numbers[index] = sources.size();
      sources.push_back(source);
    }
  if (sources.size() < 2)
    return {};
  for (uint8_t &owner : parts.owners)
    owner = numbers[owner];
  return {std::move(sources), std::move(parts.owners)};
}

namespace {
class PartFinder {
public:
  const Parts &find(Value value, int depth) {
    auto [entry, isNew] = found.try_emplace(value.getAsOpaquePointer());
    if (Operation *op = value.getDefiningOp();
        isNew && op && depth < kMaxDepth && !hasVaryingTypes(op))
      entry->second = dropUnused(trace(op, depth + 1));
    return entry->second;
  }

private:
  Parts trace(Operation *op, int depth) {
    if (auto concat = dyn_cast<ConcatOp>(op))
      return join(concat, depth);
    if (op->hasTrait<Pointwise>())
      return tracePointwise(op, depth);
    if (isa<ReshapeOp>(op))
      return find(op->getOperand(0), depth);
    if (!isa<BroadcastOp, SliceOp, TransposeOp>(op))
      return {};
    const Parts &input = find(op->getOperand(0), depth);
    if (input.sources.empty())
      return {};
    return move(cast<KernelOp>(op).getKernel(), op->getOperands(),
                {input.owners.data()}, op->getResult(0), input.sources);
  }

  /// A whole computed tensor that has no parts, as in a residual sum, blends
  /// those of the other operand.
  Parts tracePointwise(Operation *op, int depth) {
    const Parts *first = nullptr;
    for (Value operand : op->getOperands()) {
      if (getConstantAttr(operand) ||
          getShape(operand) != getShape(op->getResult(0)))
        continue;
      const Parts &parts = find(operand, depth);
      if (parts.sources.empty())
        return {};
      first = first ? first : &parts;
    }
    return first ? *first : Parts();
  }

  Parts join(ConcatOp concat, int depth) {
    if (concat.getNumOperands() > kMaxParts)
      return {};
    size_t spare = kMaxParts - concat.getNumOperands();
    std::vector<std::string> sources;
    std::vector<std::vector<uint8_t>> owners;
    for (Value operand : concat.getOperands()) {
      Parts parts = find(operand, depth);
      if (parts.sources.empty() || parts.sources.size() - 1 > spare)
        parts = {{getSource(operand)},
                 std::vector<uint8_t>(getElementCount(operand))};
      spare -= parts.sources.size() - 1;
      for (uint8_t &owner : parts.owners)
        owner += sources.size();
      llvm::append_range(sources, parts.sources);
      owners.push_back(std::move(parts.owners));
    }
    return move(
        concat.getKernel(), concat.getOperands(),
        llvm::map_to_vector(
            owners, [](auto &each) -> const void * { return each.data(); }),
        concat, std::move(sources));
  }

  /// Its entries stay in place as it grows.
  std::map<void *, Parts> found;
};
} // namespace

Parts findParts(Value tensor) { return PartFinder().find(tensor, 0); }

} // namespace mlir::precast
