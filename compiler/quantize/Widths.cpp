#include "compiler/quantize/Widths.h"

namespace mlir::precast {

using namespace graph;

/// A layer with no more rows than this is tiny, and feels each rounding.
static constexpr int64_t kMaxRowsKeptWide = 32;

/// This many products of two bytes fit an i32.
static constexpr int64_t kMaxExactRows = INT32_MAX / (128 * 127);

Widths::Widths(func::FuncOp method, const Recipe &recipe,
               const NodeNames &names, ArrayRef<NamedBackend> backends)
    : recipe(recipe), names(names), backends(backends) {
  auto ops = llvm::to_vector_of<Operation *>(method.getOps<KernelOp>());
  for (Operation *op : ops)
    classify(op);
  // Rounding between two wide layers would undo what their width is for.
  for (Operation *op : ops)
    if (stream.contains(op) || hasWeights(op))
      spread(op, getActivationBits(op));
}

EncodingRules Widths::getRules(Operation *op) const {
  for (const auto &[name, backend] : backends)
    if (name == getPlacement(op))
      return backend->getEncodingRules(op,
                                       std::min(getActivationBits(op), 16u));
  return {};
}

void Widths::classify(Operation *op) {
  if (!getElementType(op->getResult(0)).isF32())
    return;
  const Precision *own = recipe.findOverride(op, names);
  unsigned width = (own ? own : recipe.scheme)->activationBits;
  EncodingRules rules = getRules(op);
  bool isStream = isa<AttentionOp, LayerNormOp, RmsNormOp>(op) ||
                  isTableLookup(op) ||
                  llvm::any_of(op->getOperands(), [&](Value operand) {
                    return stream.contains(operand.getDefiningOp());
                  });
  if (!hasWeights(op)) {
    if (!own && hasIntegerForm(op))
      followers.insert(op);
    isStream &= rules.allowsFloats &&
                (!own || width == kFloatBits || isTableLookup(op));
  } else {
    std::optional<Layer> layer = Layer::get(op);
    isStream &= rules.allowsTokenScales && layer && isa<MatMulOp>(op) &&
                !layer->isBatched();
    // Beside floats, 16 bits would save nothing.
    if (isStream && width == 8 && layer->getRows() <= kMaxExactRows)
      tokenLayers.insert(op);
  }
  if (isStream)
    stream.insert(op);
  bits[op] = isStream ? kFloatBits : width;
}

void Widths::spread(Operation *source, unsigned width) {
  SmallVector<Operation *> pending = {source};
  auto reach = [&](Operation *op) {
    if (!followers.contains(op) || bits[op] >= width ||
        (width == kFloatBits && !getRules(op).allowsFloats))
      return;
    bits[op] = width;
    pending.push_back(op);
  };
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    llvm::for_each(op->getUsers(), reach);
    for (Value operand : op->getOperands())
      reach(operand.getDefiningOp());
  }
}

WeightFormat Widths::getWeightFormat(Operation *op) const {
  unsigned width = recipe.getPrecision(op, names).weightBits;
  std::optional<Layer> layer = Layer::get(op);
  if (width != 4 || (layer && layer->getRows() <= kMaxRowsKeptWide))
    return {std::max(width, 8u)};
  // Integer sums run over a whole column, and so do a convolution's.
  bool isGrouped =
      !layer || (isa<MatMulOp>(op) && getActivationBits(op) == kFloatBits);
  return {width, isGrouped ? recipe.groupSize : 0};
}

bool Widths::gainsByHeadroom(Layer layer) const {
  // Below these, a layer is quick, or waits for its weights to arrive.
  constexpr int64_t kMinMultiplies = 1 << 20, kMinPatches = 8;
  // From here on, a plain 3x3 filter is transformed to 16 bits anyway.
  constexpr int64_t kMinTransformedChannels = 64;
  Operation *op = layer.getOp();
  int64_t patches = layer.getPatchCount();
  if (!getRules(op).usesHeadroom || getWeightFormat(op).bits != 8 ||
      (getActivationBits(op) != 8 && !scalesTokens(op)) ||
      patches < kMinPatches ||
      patches * getElementCount(layer.getWeights()) < kMinMultiplies)
    return false;
  auto conv = dyn_cast<ConvOp>(op);
  if (!conv)
    return true;
  ArrayRef<int64_t> filter = getShape(conv.getFilter());
  if (conv.getGroups() > 1)
    return filter.end()[-2] > 1;
  return filter.drop_back(2) != ArrayRef<int64_t>{3, 3} ||
         filter.end()[-2] % 2 != 0 || llvm::product_of(conv.getStrides()) > 1 ||
         llvm::product_of(conv.getDilations()) > 1 ||
         llvm::min_element(filter.take_back(2))[0] < kMinTransformedChannels;
}

} // namespace mlir::precast
