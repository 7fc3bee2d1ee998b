// The parts of a transformer.

#include "compiler/import/decompose/Attention.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

using graph::Comparison;
using graph::formatShape;
using graph::getShape;
using Kind = AttributeKind;

namespace {
enum AttentionInput : uint8_t {
  kQuery,
  kKey,
  kValue,
  kMask,
  kPastKey,
  kPastValue,
  kKeyCounts
};
} // namespace

/// An input of rank 3 or 4, with an axis of as many heads as `name` says.
static Value readHeads(Node &node, size_t index, StringRef name) {
  Value input = node.getInput(index);
  Extents shape = getExtents(input);
  int64_t heads = node.getInt(name);
  if (shape.size() != 4)
    return splitHeads(node.getBuilder(), input, heads);
  if (heads == 0 || heads == shape[1])
    return input;
  node.emitError() << '"' << name << "\" is " << heads
                   << ", but the input has the shape " << formatShape(shape);
  return nullptr;
}

/// The keys or values, after any of earlier runs.
static Value readWithPast(Node &node, size_t index, size_t pastIndex) {
  Value current = readHeads(node, index, "kv_num_heads");
  Value past = node.getInput(pastIndex);
  return past ? node.getBuilder().concat({past, current}, 2) : current;
}

/// A mask hides the keys that it is too short for.
static Value extendMask(graph::Builder &builder, Value mask,
                        const Extent &keys) {
  Extents shape = getExtents(mask);
  if (shape.empty() || (keys - shape.back()).getMax() <= 0)
    return mask;
  Padding padding{Extents(shape.size(), 0), Extents(shape.size(), 0)};
  padding.after.back() = keys - shape.back();
  // One with a symbol of its own is taken to be for all the keys.
  if (shape.back().varies() && padding.after.varies())
    return mask;
  if (graph::getElementType(mask).isInteger(1))
    return buildConstantPad(builder, mask, padding);
  if (!graph::getElementType(mask).isF64())
    mask = builder.convert<graph::CastOp>(mask,
                                          builder.getOpBuilder().getF32Type());
  return buildConstantPad(builder, mask, padding,
                          -std::numeric_limits<float>::infinity());
}

static LogicalResult readMasks(Node &node, Value query, const Extent &keys,
                               SmallVectorImpl<Value> &masks) {
  graph::Builder &builder = node.getBuilder();
  Extent batch = getExtents(query)[0], queries = getExtents(query)[2];
  if (Value mask = node.getInput(kMask))
    masks.push_back(extendMask(builder, mask, keys));

  // The position of the first query among the keys.
  Value past = node.getInput(kPastKey);
  Value start = buildIndex(builder, past ? getExtents(past)[2] : Extent());
  if (Value counts = node.getInput(kKeyCounts)) {
    if (failed(expectShape(counts, batch, "key counts", node.getLoc())))
      return failure();
    counts = builder.reshape(counts, {batch, 1, 1, 1});
    masks.push_back(builder.compare(Comparison::Less,
                                    buildPositions(builder, keys), counts));
    if (!masks.back())
      return failure();
    start = builder.binary<graph::SubOp>(counts, buildIndex(builder, queries));
  }

  int64_t behind = node.getInt("left_window_size", -1);
  int64_t ahead = node.getInt("right_window_size", -1);
  if (std::min(behind, ahead) < -1)
    return node.emitError() << "expected window sizes of -1 or more, found "
                            << behind << " and " << ahead;
  if (node.getInt("is_causal"))
    ahead = 0;
  if (behind < 0 && ahead < 0)
    return success();
  Value lead = builder.binary<graph::SubOp>(
      buildDiagonalNumbers(builder, queries, keys), start);
  if (behind >= 0)
    masks.push_back(builder.compare(Comparison::LessEqual,
                                    buildIndex(builder, -behind), lead));
  if (ahead >= 0)
    masks.push_back(builder.compare(Comparison::LessEqual, lead,
                                    buildIndex(builder, ahead)));
  return success();
}

/// The softmax is taken in the type of the scores, whichever float is asked
/// for.
static LogicalResult verifySoftmaxPrecision(Node &node) {
  if (!node.has("softmax_precision"))
    return success();
  Type type = importElementType(node.getInt("softmax_precision"),
                                node.getLoc().getContext(),
                                [&] { return node.emitError(); });
  if (type && !isa<FloatType>(type))
    return node.emitError()
           << "expected a float as \"softmax_precision\", found "
           << describeElementType(type);
  return success(type != nullptr);
}

static LogicalResult convertAttention(Node &node) {
  bool hasPast = node.getInput(kPastKey) != nullptr;
  if (hasPast != (node.getInput(kPastValue) != nullptr) ||
      (hasPast && node.getInput(kKeyCounts)))
    return node.emitError() << "\"past_key\" and \"past_value\" go together, "
                               "and exclude \"nonpad_kv_seqlen\"";
  int64_t stage = node.getInt("qk_matmul_output_mode");
  if (stage < 0 || stage > 3)
    return node.emitError()
           << "expected 0 to 3 as \"qk_matmul_output_mode\", found " << stage;

  Value query = readHeads(node, kQuery, "q_num_heads");
  Value key = query ? readWithPast(node, kKey, kPastKey) : nullptr;
  Value value = key ? readWithPast(node, kValue, kPastValue) : nullptr;
  AttentionOptions options;
  if (node.has("scale"))
    options.scale = node.getFloat("scale");
  options.softCap = node.getFloat("softcap");
  if (!value || failed(verifySoftmaxPrecision(node)) ||
      failed(readMasks(node, query, getExtents(key)[2], options.masks)))
    return failure();

  // The values may have a type of their own.
  graph::Builder &builder = node.getBuilder();
  Value alike =
      builder.convert<graph::CastOp>(value, graph::getElementType(query));
  FailureOr<Attention> result =
      buildAttention(builder, query, key, alike, options);
  if (failed(result))
    return failure();
  Value output = getShape(node.getInput(kQuery)).size() == 3
                     ? mergeHeads(builder, result->output)
                     : result->output;
  Value stages[] = {result->scores, result->cappedScores, result->maskedScores,
                    result->weights};
  return success(
      succeeded(node.addResult(output)) && succeeded(node.addResult(key)) &&
      succeeded(node.addResultAs(value, node.getSourceType(kValue))) &&
      succeeded(node.addResult(stages[stage])));
}

/// The cosines or sines, as [batch, 1, positions, pairs].
static Value readAngles(Node &node, size_t index, Value input, int64_t pairs) {
  graph::Builder &builder = node.getBuilder();
  Value table = node.getInput(index);
  if (Value positions = node.getInput(3)) {
    if (failed(expectRank(table, 2, "a cache", node.getLoc())))
      return nullptr;
    table = builder.create<graph::GatherOp>(table, positions, 0);
  }
  if (!table)
    return nullptr;
  bool isShared = getShape(table).size() == 3 && getExtents(table)[0] == 1;
  Extents expected{isShared ? 1 : getExtents(input)[0], getExtents(input)[2],
                   pairs};
  if (failed(expectShape(table, expected, "cosines and sines", node.getLoc())))
    return nullptr;
  return addAxis(builder, table, 1);
}

static LogicalResult convertRotaryEmbedding(Node &node) {
  Value input = readHeads(node, 0, "num_heads");
  if (!input)
    return failure();
  int64_t features =
      expectConstant(getExtents(input).back(), node.getLoc()).value_or(-1);
  int64_t rotated = node.getInt("rotary_embedding_dim");
  if (rotated == 0)
    rotated = features;
  if (rotated < 0 || rotated > features || rotated % 2 != 0)
    return node.emitError() << "cannot rotate " << rotated << " of " << features
                            << " features in pairs";
  Value cosines = readAngles(node, 1, input, rotated / 2);
  Value sines = cosines ? readAngles(node, 2, input, rotated / 2) : nullptr;
  graph::Builder &builder = node.getBuilder();
  Value result =
      buildRotation(builder, input, cosines, sines, node.getInt("interleaved"));
  return node.addResult(getShape(node.getInput(0)).size() == 3
                            ? mergeHeads(builder, result)
                            : result);
}

static std::vector<AttributeSpec>
withAttention(std::vector<AttributeSpec> attributes) {
  attributes.insert(attributes.end(), {{"is_causal", Kind::Int},
                                       {"kv_num_heads", Kind::Int},
                                       {"q_num_heads", Kind::Int},
                                       {"qk_matmul_output_mode", Kind::Int},
                                       {"scale", Kind::Float},
                                       {"softcap", Kind::Float},
                                       {"softmax_precision", Kind::Int}});
  return attributes;
}

ArrayRef<Converter> getAttentionConverters() {
  static const Converter rows[] = {
      {"Attention", 23, {3, 6}, convertAttention, withAttention({})},
      {"Attention", 24, {3, 7}, convertAttention, withAttention({})},
      {"Attention",
       25,
       {3, 7},
       convertAttention,
       withAttention({{"left_window_size", Kind::Int},
                      {"right_window_size", Kind::Int}})},
      {"RotaryEmbedding",
       23,
       {3, 4},
       convertRotaryEmbedding,
       {{"interleaved", Kind::Int},
        {"num_heads", Kind::Int},
        {"rotary_embedding_dim", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
