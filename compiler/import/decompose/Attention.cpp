#include "compiler/import/decompose/Attention.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/decompose/Reductions.h"
#include "dialects/graph/Constants.h"

#include <cmath>

namespace mlir::precast {

using graph::formatShape;

static constexpr double kMasked = -std::numeric_limits<double>::infinity();

/// Those that vary are compared when the program runs.
static bool mayBeEqual(const Extent &lhs, const Extent &rhs) {
  return lhs == rhs || (lhs.varies() && rhs.varies());
}

Value splitHeads(graph::Builder &builder, Value input, int64_t heads) {
  Extents shape = getExtents(input);
  if (shape.size() != 3 || heads < 1 || floorMod(shape[2], heads) != 0) {
    emitError(builder.getLoc()) << "cannot split " << formatShape(shape)
                                << " into " << heads << " head(s)";
    return nullptr;
  }
  return builder.transpose(builder.reshape(input, {shape[0], shape[1], heads,
                                                   floorDiv(shape[2], heads)}),
                           {0, 2, 1, 3});
}

Value mergeHeads(graph::Builder &builder, Value input) {
  if (!input)
    return nullptr;
  Extents shape = getExtents(input);
  return builder.reshape(builder.transpose(input, {0, 2, 1, 3}),
                         {shape[0], shape[2], shape[1] * shape[3]});
}

static Value repeatHeads(graph::Builder &builder, Value input,
                         const Extent &heads) {
  Extents shape = getExtents(input);
  if (shape[1] == heads)
    return input;
  Value repeated = builder.broadcast(
      addAxis(builder, input, 2),
      {shape[0], shape[1], floorDiv(heads, shape[1]), shape[2], shape[3]});
  shape[1] = heads;
  return builder.reshape(repeated, shape);
}

/// The masks as one addend of `scores`. There is at least one.
static Value combineMasks(graph::Builder &builder, ArrayRef<Value> masks,
                          Value scores) {
  Type type = graph::getElementType(scores);
  Value sum;
  for (Value given : masks) {
    Value mask = builder.expandToRank(given, 4);
    if (!mask)
      return nullptr;
    if (!llvm::equal(getExtents(mask), getExtents(scores),
                     [](const Extent &own, const Extent &wanted) {
                       return own == 1 || mayBeEqual(own, wanted);
                     })) {
      emitError(builder.getLoc())
          << "cannot broadcast a mask from " << formatShape(getExtents(given))
          << " to " << formatShape(getExtents(scores));
      return nullptr;
    }
    mask = graph::getElementType(mask).isInteger(1)
               ? builder.select(mask, buildFilled(builder, 0, {}, type),
                                buildFilled(builder, kMasked, {}, type))
               : builder.convert<graph::CastOp>(mask, type);
    sum = sum ? builder.binary<graph::AddOp>(sum, mask) : mask;
    if (!sum)
      return nullptr;
  }
  return sum;
}

static bool isKnownFalse(Value flags) {
  FailureOr<graph::ConstantData> data = graph::evaluate(flags);
  return succeeded(data) &&
         llvm::all_of(data->getBytes(), [](char flag) { return flag == 0; });
}

/// Replaces the NaNs of fully masked rows. It does so after the last product,
/// so that nothing comes between that and the softmax.
static void zeroBlindQueries(graph::Builder &builder, Value mask,
                             Attention &attention) {
  Type type = graph::getElementType(mask);
  Value isBlind =
      builder.compare(graph::Comparison::Equal,
                      builder.create<graph::ReduceOp>(
                          mask, graph::Combiner::Max, ArrayRef<int64_t>{3}),
                      buildFilled(builder, kMasked, {}, type));
  if (isBlind && isKnownFalse(isBlind))
    return;
  for (Value *rows : {&attention.output, &attention.weights})
    *rows = builder.select(isBlind, buildFilled(builder, 0, {}, type), *rows);
}

static LogicalResult verifyOperands(const Extents &query, const Extents &key,
                                    const Extents &value, Location loc) {
  if (query.size() == 4 && key.size() == 4 && value.size() == 4 &&
      llvm::equal(key.drop_back(), value.drop_back(), mayBeEqual) &&
      mayBeEqual(query[0], key[0]) && query[3] == key[3] && !key[3].varies() &&
      key[1].getMin() > 0 && floorMod(query[1], key[1]) == 0)
    return success();
  return emitError(loc) << "queries " << formatShape(query) << ", keys "
                        << formatShape(key) << " and values "
                        << formatShape(value) << " do not fit together";
}

/// The output alone, as one op. The heads that share keys get an axis of their
/// own, over which the keys broadcast.
static Value buildWhole(graph::Builder &builder, Value query, Value key,
                        Value value, ArrayRef<Value> givenMasks, float scale) {
  Extents result(getExtents(query));
  result.back() = getExtents(value).back();
  Extent groups = getExtents(key)[1];
  auto group = [&](Value heads) {
    heads = builder.expandToRank(heads, 4);
    Extents shape(getExtents(heads));
    if (groups == 1 || groups == result[1])
      return heads;
    shape.insert(shape.begin() + 1, shape[1] == 1 ? 1 : groups);
    shape[2] = floorDiv(shape[2], shape[1]);
    return builder.reshape(heads, shape);
  };
  auto masks = llvm::map_to_vector(givenMasks, [&](Value mask) {
    if (!graph::getElementType(mask).isInteger(1))
      mask = builder.convert<graph::CastOp>(mask, graph::getElementType(query));
    return group(mask);
  });
  query = group(query);
  key = group(key);
  return builder.reshape(builder.create<graph::AttentionOp>(
                             query, key, group(value), masks, APFloat(scale),
                             APFloat(float(kMasked)), /*zeroBlind=*/true),
                         result);
}

FailureOr<Attention> buildAttention(graph::Builder &builder, Value query,
                                    Value key, Value value,
                                    const AttentionOptions &options) {
  Extents shape = getExtents(query);
  if (failed(verifyOperands(shape, getExtents(key), getExtents(value),
                            builder.getLoc())))
    return failure();
  Type type = graph::getElementType(query);
  auto scalar = [&](double real) {
    return buildFilled(builder, real, {}, type);
  };
  auto multiply = [&](Value lhs, Value rhs) {
    return buildAffine(builder, lhs, rhs, /*bias=*/nullptr);
  };

  Attention result;
  double scale =
      options.scale.value_or(1 / std::sqrt(double(shape[3].getMax())));
  result.scores = builder.binary<graph::MulOp>(
      multiply(query,
               builder.transposeMatrices(repeatHeads(builder, key, shape[1]))),
      scalar(scale));
  result.cappedScores = result.scores;
  if (options.softCap > 0)
    result.cappedScores =
        buildTanh(Expr(builder, result.scores) / options.softCap) *
        options.softCap;
  if (!result.cappedScores)
    return failure();

  Value mask;
  result.maskedScores = result.cappedScores;
  if (!options.masks.empty()) {
    mask = combineMasks(builder, options.masks, result.scores);
    result.maskedScores =
        builder.binary<graph::AddOp>(result.cappedScores, mask);
  }
  result.weights = buildSoftmax({builder, result.maskedScores}, 3);
  result.output =
      multiply(result.weights, repeatHeads(builder, value, shape[1]));
  if (result.output && mask)
    zeroBlindQueries(builder, mask, result);
  if (!result.output)
    return failure();
  // The stages above then run only if something else uses them.
  if (type.isF32() && options.softCap <= 0)
    result.output =
        buildWhole(builder, query, key, value, options.masks, scale);
  return result;
}

Value buildRotation(graph::Builder &builder, Value input, Value cosines,
                    Value sines, bool isInterleaved) {
  if (!input || !cosines || !sines)
    return nullptr;
  Extents shape(getExtents(input));
  int64_t axis = int64_t(shape.size()) - 1;
  Extent features = shape.back(), pairs = getExtents(cosines).back();
  int64_t step = isInterleaved ? 2 : 1;
  Value real = sliceAlong(builder, input, axis, 0, pairs, step);
  Value imaginary =
      sliceAlong(builder, input, axis, isInterleaved ? 1 : pairs, pairs, step);
  Value first = builder.binary<graph::SubOp>(
      builder.binary<graph::MulOp>(real, cosines),
      builder.binary<graph::MulOp>(imaginary, sines));
  if (!first)
    return nullptr;
  Value second = builder.binary<graph::AddOp>(
      builder.binary<graph::MulOp>(real, sines),
      builder.binary<graph::MulOp>(imaginary, cosines));

  shape.back() = 2 * pairs;
  Value rotated =
      isInterleaved ? builder.reshape(
                          stackAlong(builder, {first, second}, axis + 1), shape)
                    : builder.concat({first, second}, axis);
  if (2 * pairs == features)
    return rotated;
  return builder.concat({rotated, sliceAlong(builder, input, axis, 2 * pairs,
                                             features - 2 * pairs)},
                        axis);
}

} // namespace mlir::precast
