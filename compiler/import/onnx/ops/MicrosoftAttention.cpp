// ONNX Runtime's own forms of attention and of rotary embeddings.

#include "compiler/import/decompose/Attention.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;

namespace {
/// Queries, keys and values are [batch, heads, positions, features]. The keys
/// and values include those of earlier runs.
struct Operands {
  Value query;
  Value key;
  Value value;
  /// These two may be null.
  Value padding;
  Value bias;
  /// How many of the keys are from earlier runs.
  Extent past = 0;
};
} // namespace

/// Which keys may be seen, from their number in each sequence or from flags.
static Value readPadding(Expr padding, const Extent &batch,
                         const Extent &keys) {
  graph::Builder &builder = padding.getBuilder();
  Extents shape = padding.getExtents();
  // Extents that vary are required to agree when the program runs.
  auto suits = [&](const Extents &wanted) {
    return llvm::equal(shape, wanted, [](const Extent &lhs, const Extent &rhs) {
      return lhs == rhs || (lhs.varies() && rhs.varies());
    });
  };
  if (suits({batch}))
    return padding.wrap(buildPositions(builder, keys)) <
           padding.toI64().reshape({batch, 1, 1, 1});
  if (suits({batch, keys}))
    return (padding > 0).reshape({batch, 1, 1, keys});
  if (shape.size() == 3)
    return addAxis(builder, padding > 0, 1);
  return padding.fail("a mask of shape " + formatShape(shape) +
                      " is not supported");
}

/// As in ONNX Runtime's CPU kernel, a query's own key is counted from the end
/// of the past, and the last query sees every key, even if there are more.
static Value buildCausalMask(Expr query, const Extent &keys,
                             const Extent &past) {
  graph::Builder &builder = query.getBuilder();
  Extent queries = query.getExtents()[2];
  Expr isSeen = query.wrap(buildDiagonalNumbers(builder, queries, keys)) <=
                query.wrap(buildIndex(builder, past));
  if (keys - queries == past)
    return isSeen;
  return isSeen | (query.wrap(buildPositions(builder, queries, 1)) >=
                   query.wrap(buildIndex(builder, queries - 1)));
}

static Value attend(Node &node, const Operands &operands) {
  graph::Builder &builder = node.getBuilder();
  if (!operands.query || !operands.key || !operands.value)
    return nullptr;
  Expr query(builder, operands.query);
  Extent keys = getExtents(operands.key)[2];
  AttentionOptions options;
  if (float scale = node.getFloat("scale"); scale != 0)
    options.scale = scale;
  if (operands.padding) {
    // Padding is not hidden, but lowered by a finite amount.
    Value isSeen =
        readPadding(query.wrap(operands.padding), query.getExtents()[0], keys);
    options.masks.push_back(
        select(query.wrap(isSeen), query.scalar(0),
               query.scalar(node.getFloat("mask_filter_value", -10000))));
  }
  if (operands.bias)
    options.masks.push_back(operands.bias);
  if (node.getInt("unidirectional"))
    options.masks.push_back(buildCausalMask(query, keys, operands.past));
  if (llvm::is_contained(options.masks, Value()))
    return nullptr;
  FailureOr<Attention> result =
      buildAttention(builder, query, operands.key, operands.value, options);
  return failed(result) ? nullptr : mergeHeads(builder, result->output);
}

static Value toHeads(Node &node, Value input) {
  return input ? splitHeads(node.getBuilder(), input, node.getInt("num_heads"))
               : nullptr;
}

/// Projects its input to queries, keys and values with one matrix.
static LogicalResult convertPackedAttention(Node &node) {
  graph::Builder &builder = node.getBuilder();
  for (StringRef flag : {"do_rotary", "past_present_share_buffer"})
    if (node.getInt(flag))
      return node.emitError() << '"' << flag << "\" is not supported";
  Value weights = node.getInput(1), past = node.getInput(4);
  if (failed(expectRank(node.getInput(0), 3, "an input", node.getLoc())) ||
      failed(expectRank(weights, 2, "weights", node.getLoc())) ||
      (past && failed(expectRank(past, 5, "\"past\"", node.getLoc()))))
    return failure();
  if (failed(expectConstant(getExtents(weights)[1], node.getLoc())))
    return failure();
  int64_t total = getShape(weights)[1];
  Shape widths = node.getInts("qkv_hidden_sizes", Shape(3, total / 3));
  if (widths.size() != 3 ||
      llvm::any_of(widths,
                   [&](int64_t each) { return each < 1 || each > total; }) ||
      llvm::sum_of(widths) != total)
    return node.emitError() << "cannot split " << total << " feature(s) into "
                            << formatShape(widths);
  Value bias = node.getInput(2);
  if (bias && failed(expectShape(bias, total, "a bias", node.getLoc())))
    return failure();

  SmallVector<Value, 3> parts;
  int64_t start = 0;
  for (int64_t width : widths) {
    Value own = sliceAlong(builder, weights, 1, start, width);
    parts.push_back(
        toHeads(node, buildAffine(builder, node.getInput(0),
                                  builder.expandToRank(own, 3),
                                  sliceAlong(builder, bias, 0, start, width))));
    start += width;
  }
  if (past)
    for (int64_t index : {1, 2})
      parts[index] = builder.concat(
          {takeAlong(builder, past, 0, index - 1), parts[index]}, 2);
  if (failed(node.addResult(attend(
          node, {parts[0], parts[1], parts[2], node.getInput(3),
                 node.getInput(5), past ? getExtents(past)[3] : Extent(0)}))))
    return failure();
  if (node.getOutputNames().size() < 2 || node.getOutputNames()[1].empty())
    return success();
  return node.addResult(stackAlong(builder, {parts[1], parts[2]}, 0));
}

static LogicalResult convertMultiHeadAttention(Node &node) {
  graph::Builder &builder = node.getBuilder();
  if (!node.getInput(1) || !node.getInput(2))
    return node.emitError()
           << "queries, keys and values in one tensor are not supported";
  Value bias = node.getInput(3), pastKey = node.getInput(6);
  if (failed(expectRank(node.getInput(0), 3, "queries", node.getLoc())) ||
      (pastKey &&
       failed(expectRank(pastKey, 4, "\"past_key\"", node.getLoc()))) ||
      (bias && failed(expectRank(bias, 1, "a bias", node.getLoc()))))
    return failure();
  if (!pastKey != !node.getInput(7))
    return node.emitError() << "\"past_key\" and \"past_value\" go together";

  SmallVector<Value, 3> parts;
  int64_t start = 0;
  for (size_t index = 0; index < 3; ++index) {
    Expr part = getExpr(node, index);
    // Keys and values that already have heads also have their bias.
    if (part.getRank() == 3 && bias) {
      int64_t width = part.getShape().back();
      part = part + part.wrap(sliceAlong(builder, bias, 0, start, width));
      start += width;
    }
    parts.push_back(part.getRank() == 4 ? Value(part) : toHeads(node, part));
    if (Value past = index > 0 ? node.getInput(5 + index) : nullptr)
      parts.back() = builder.concat({past, parts.back()}, 2);
  }
  Value output = attend(node, {parts[0], parts[1], parts[2], node.getInput(4),
                               node.getInput(5),
                               pastKey ? getExtents(pastKey)[2] : Extent(0)});
  for (Value each : {output, parts[1], parts[2]})
    if (failed(node.addResult(each)))
      return failure();
  return success();
}

static LogicalResult convertRotaryEmbedding(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Location loc = node.getLoc();
  if (node.getInt("is_packed_batching") || node.getFloat("scale", 1) != 1)
    return node.emitError()
           << "\"is_packed_batching\" and \"scale\" are not supported";
  Value input = node.getInput(0), cosines = node.getInput(2);
  if (failed(verifyLeastRank(node, 3)) ||
      failed(expectRank(cosines, 2, "cosines", loc)) ||
      failed(expectShape(node.getInput(3), getExtents(cosines), "sines", loc)))
    return failure();
  int64_t rotated = 2 * getShape(cosines)[1];
  bool hasHeads = getShape(input).size() == 4;
  if (int64_t heads = node.getInt("num_heads"); !hasHeads)
    input = splitHeads(
        builder, input,
        heads ? heads : getShape(input)[2] / std::max<int64_t>(rotated, 1));
  if (!input)
    return failure();
  Extents shape = getExtents(input);
  FailureOr<int64_t> features = expectConstant(shape[3], loc);
  if (failed(features) || failed(expectConstant(getExtents(cosines)[1], loc)))
    return failure();
  int64_t wanted = node.getInt("rotary_embedding_dim");
  if (rotated > *features || rotated != (wanted ? wanted : *features))
    return node.emitError()
           << "cosines of shape " << formatShape(getShape(cosines))
           << " do not fit heads of " << *features << " feature(s)";

  // A lone position is that of the first element.
  Expr positions = getExpr(node, 1).toI64();
  if (positions.getRank() < 2)
    positions = positions.reshape({1, 1}) +
                positions.wrap(buildPositions(builder, shape[2]));
  else if (failed(
               expectShape(positions, {shape[0], shape[2]}, "positions", loc)))
    return failure();
  auto lookUp = [&](size_t table) {
    return addAxis(
        builder,
        gatherAlong(builder, node.getInput(table), 0, Value(positions)), 1);
  };
  Value result = buildRotation(builder, input, lookUp(2), lookUp(3),
                               node.getInt("interleaved"));
  return node.addResult(hasHeads ? result : mergeHeads(builder, result));
}

static std::vector<AttributeSpec>
withHeads(std::vector<AttributeSpec> attributes) {
  attributes.insert(attributes.end(), {{"mask_filter_value", Kind::Float},
                                       {"num_heads", Kind::Int, kRequired},
                                       {"scale", Kind::Float},
                                       {"unidirectional", Kind::Int}});
  return attributes;
}

ArrayRef<Converter> getMicrosoftAttentionConverters() {
  static const Converter rows[] = {
      {"com.microsoft:Attention",
       7,
       {2, 6},
       onFloats<convertPackedAttention>,
       withHeads({{"do_rotary", Kind::Int},
                  {"past_present_share_buffer", Kind::Int},
                  {"qkv_hidden_sizes", Kind::Ints}})},
      {"com.microsoft:MultiHeadAttention",
       7,
       {1, 8},
       onFloats<convertMultiHeadAttention>,
       withHeads({})},
      {"com.microsoft:RotaryEmbedding",
       7,
       {4, 4},
       onFloats<convertRotaryEmbedding>,
       {{"interleaved", Kind::Int},
        {"is_packed_batching", Kind::Int},
        {"num_heads", Kind::Int},
        {"rotary_embedding_dim", Kind::Int},
        {"scale", Kind::Float}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
