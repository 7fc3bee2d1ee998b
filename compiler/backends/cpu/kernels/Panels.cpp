#include "compiler/backends/cpu/kernels/Panels.h"

#include "compiler/backends/cpu/kernels/BlockedFilter.h"
#include "compiler/backends/cpu/kernels/RegisterTile.h"
#include "compiler/backends/cpu/kernels/ShortFloats.h"
#include "compiler/support/Headroom.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

using namespace graph;

/// Gives the zero points and scales of a quantized type as [1, channels].
static std::pair<Value, Value> spreadEncoding(graph::Builder &builder,
                                              Value weights) {
  Encoding encoding = Encoding::get(weights);
  Shape own{1, static_cast<int64_t>(encoding.scales.size())};
  Shape all{1, getShape(weights).back()};
  Value zeroPoints;
  if (!encoding.isSymmetric())
    zeroPoints = builder.convert<CastOp>(
        builder.broadcast(
            builder.indices(llvm::to_vector_of<int64_t>(encoding.zeroPoints),
                            own),
            all),
        getStorageType(getElementType(weights)));
  return {zeroPoints,
          builder.broadcast(builder.constant(encoding.scales, own), all)};
}

Panels::Panels(KernelBuilder &kernel, Operation *op, const Geometry &geometry,
               Arithmetic arithmetic, Order order,
               std::optional<int64_t> vectors)
    : kernel(kernel), geometry(geometry), arithmetic(arithmetic) {
  graph::Builder &builder = kernel.getGraphBuilder();
  DequantizeBlocksOp blockedFilter = findBlockedFilter(op);
  Value given = blockedFilter ? blockedFilter.getInput() : op->getOperand(1);
  Type storage = findShortSource(given);
  if (!storage)
    storage = getStorageType(getElementType(given));
  // The scales of blocks may change from one tap to the next.
  runLength = blockedFilter ? geometry.getGroupInputs() : getRunLength(op);
  // A byte of nibbles has one for each vector.
  if (isPacked(storage))
    vectors = 2;
  chooseLayout(vectors.value_or(RegisterTile::chooseVectors(
      kernel.getTarget(), geometry.getGroupOutputs())));
  if (blockedFilter) {
    takeBlocks(blockedFilter);
  } else if (auto blocked = dyn_cast<BlockMatMulOp>(op)) {
    blocks.size = std::min<int64_t>(blocked.getBlockSize(), paddedRun);
    zeroPoints = blocked.getZeroPoints();
    scales = blocked.getScales();
  } else if (isQuantized(given)) {
    std::tie(zeroPoints, scales) = spreadEncoding(builder, given);
  }

  if (scales)
    decodings = getShape(scales).front();
  Value wideZeroPoints = builder.getStoredValues(zeroPoints);
  Value rows = padRuns(builder.getStoredValues(given), wideZeroPoints);
  weights = pack(order == Order::ByStep ? gatherTaps(rows) : rows, storage);
  // An integer step has several weights for each channel, and a scale waits
  // for the whole sum.
  if (zeroPoints)
    zeroPoints =
        pack(builder.concat(
                 SmallVector<Value>(arithmetic.getDepth(), wideZeroPoints), 0),
             getElementType(zeroPoints));
  if (arithmetic.dot)
    scales = nullptr;
  if (scales)
    scales = pack(scales, decodesByBlock() ? findExactType(scales)
                                           : kernel.getF32Type());
}

void Panels::takeBlocks(DequantizeBlocksOp filter) {
  graph::Builder &builder = kernel.getGraphBuilder();
  ArrayRef<int64_t> block = filter.getBlock();
  int64_t last = filter.getType().getRank() - 1;
  blocks.size = std::min(block[last - 1], paddedRun);
  tapsAcross = {geometry.width.taps, block[last - 2]};
  tapsDown = {geometry.height.taps, last > 2 ? block.front() : 1};
  auto toRows = [&](Value perBlock) {
    int64_t channels = geometry.outputChannels;
    Value spread = spreadOverBlocks(builder, filter,
                                    builder.getStoredValues(perBlock), last);
    return builder.convert<CastOp>(
        builder.reshape(spread, {getElementCount(spread) / channels, channels}),
        getElementType(perBlock));
  };
  scales = toRows(filter.getScales());
  if (filter.getZeroPoints())
    zeroPoints = toRows(filter.getZeroPoints());
}

void Panels::chooseLayout(int64_t vectors) {
  width = vectors * kernel.getTarget().getLanes();
  count = llvm::divideCeil(geometry.getGroupOutputs(), width);
  runsPerRow = geometry.getGroupInputs() * geometry.width.taps / runLength;
  paddedRun = llvm::alignTo(runLength, arithmetic.getDepth());
  depth = geometry.height.taps * runsPerRow * paddedRun;
  int64_t step = arithmetic.getDepth();
  blocks = Blocking::balance(
      paddedRun, std::min(paddedRun, arithmetic.maxUnflushed / step * step),
      step);
}

/// Gives [depth, channels], with real zeros to fill up each run.
Value Panels::padRuns(Value stored, Value zeroPoints) {
  graph::Builder &builder = kernel.getGraphBuilder();
  int64_t runs = depth / paddedRun, channels = geometry.outputChannels;
  int64_t missing = paddedRun - runLength;
  stored = builder.reshape(stored, {runs, runLength, channels});
  if (zeroPoints && missing > 0)
    stored = builder.concat(
        {stored, builder.broadcast(zeroPoints, {runs, missing, channels})}, 1);
  else
    stored = builder.pad(stored, {0, 0, 0}, {0, missing, 0});
  return builder.reshape(stored, {depth, channels});
}

Value Panels::gatherTaps(Value rows) {
  graph::Builder &builder = kernel.getGraphBuilder();
  int64_t taps = geometry.height.taps * geometry.width.taps;
  int64_t step = arithmetic.getDepth() * geometry.outputChannels;
  Value steps =
      builder.reshape(rows, {taps, getElementCount(rows) / taps / step, step});
  return builder.reshape(builder.transpose(steps, {1, 0, 2}), getShape(rows));
}

/// From [rows, channels] to [group, panel, step, channel, row of the step].
Value Panels::pack(Value rows, Type type) {
  graph::Builder &builder = kernel.getGraphBuilder();
  int64_t outputs = geometry.getGroupOutputs();
  int64_t stepRows = arithmetic.getDepth();
  int64_t steps = getShape(rows).front() / stepRows;
  int64_t halves = isPacked(type) ? 2 : 1;
  rows = builder.reshape(rows, {steps * stepRows, geometry.groups, outputs});
  rows = builder.pad(rows, {0, 0, 0}, {0, 0, count * width - outputs});
  rows = builder.reshape(
      rows, {steps, stepRows, geometry.groups * count, halves, width / halves});
  return builder.convert<CastOp>(builder.transpose(rows, {2, 0, 4, 1, 3}),
                                 type);
}

int64_t Panels::getPanelBytes() const {
  return getByteSize(getTensorType(weights)) / (geometry.groups * count);
}

/// Gives f32, or integers as wide as the arithmetic takes them.
SmallVector<Value> Panels::loadVectors(Value table, const Index &position) {
  Type type = getElementType(table);
  Value buffer = kernel.getInput(table);
  int64_t lanes = kernel.getTarget().getLanes();
  int64_t size = lanes * arithmetic.getDepth();
  unsigned bits = arithmetic.dot ? arithmetic.dot->operandBits : 32;
  SmallVector<Value> vectors;
  if (isPacked(type)) {
    Value pairs =
        kernel.extend(kernel.load(buffer, position * lanes, size), type, bits);
    auto splat = [&](int64_t number) {
      return kernel.getIntegers(number, pairs.getType());
    };
    if (type.isUnsignedInteger())
      vectors.push_back(arith::AndIOp::create(kernel, pairs, splat(15)));
    else
      vectors.push_back(arith::ShRSIOp::create(
          kernel, arith::ShLIOp::create(kernel, pairs, splat(bits - 4)),
          splat(bits - 4)));
    vectors.push_back(arith::ShRSIOp::create(kernel, pairs, splat(4)));
  } else {
    // Weights that fill half a register are widened two vectors at a time.
    int64_t count = width / lanes;
    int64_t together = size * bits < lanes * 32 && count % 2 == 0 ? 2 : 1;
    for (int64_t first = 0; first < count; first += together) {
      Value stored =
          kernel.load(buffer, position * width + first * size, together * size);
      if (isShortFloat(type))
        stored = widenShort(kernel, stored, type).get();
      if (type.isInteger())
        stored = kernel.extend(stored, type, bits);
      for (int64_t vector = 0; vector < together; ++vector)
        vectors.push_back(kernel.slice(stored, vector * size, size));
    }
  }
  if (!arithmetic.dot && type.isInteger())
    for (Value &vector : vectors)
      vector = kernel.toFloats(vector).get();
  return vectors;
}

Panels::Decoding Panels::loadDecoding(const Index &panel, const Index &y,
                                      const Index &x, const Index &block) {
  Index taps = y / tapsDown.size * tapsAcross.getCount();
  taps = taps + x / tapsAcross.size;
  Index position = panel * decodings;
  position =
      (position + taps * blocks.getCount() + block) * arithmetic.getDepth();
  Decoding decoding;
  if (zeroPoints)
    decoding.zeroPoints = loadVectors(zeroPoints, position);
  if (scales)
    decoding.scales = loadVectors(scales, position);
  return decoding;
}

SmallVector<Value> Panels::load(const Index &position,
                                const Decoding &decoding) {
  SmallVector<Value> vectors = loadVectors(weights, position);
  for (auto [vector, zeroPoint] : llvm::zip(vectors, decoding.zeroPoints))
    vector = arithmetic.dot
                 ? Value(arith::SubIOp::create(kernel, vector, zeroPoint))
                 : arith::SubFOp::create(kernel, vector, zeroPoint);
  for (auto [vector, scale] : llvm::zip(vectors, decoding.scales))
    vector = arith::MulFOp::create(kernel, vector, scale);
  return vectors;
}

void Panels::prefetch(const Index &element) {
  kernel.prefetch(kernel.getInput(weights), element);
}

} // namespace mlir::precast::cpu
