// The ops that torchao leaves in a model that it has quantized.

#include "compiler/import/torch/ops/Quantized.h"

#include "compiler/import/decompose/IntegerLayers.h"
#include "compiler/import/decompose/Quantization.h"
#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/torch/Converter.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::torch {

using graph::Shape;

using graph::MathFunction;

namespace {
/// The stored values that an op allows.
struct Limits {
  double min;
  double max;
};

/// Which elements share a scale: the extents of a block of them.
using Granularity = Shape (*)(Node &node, ArrayRef<int64_t> shape);
} // namespace

static Limits getTypeLimits(Type storageType) {
  double count = std::ldexp(1, storageType.getIntOrFloatBitWidth());
  return storageType.isUnsignedInteger() ? Limits{0, count - 1}
                                         : Limits{-count / 2, count / 2 - 1};
}

static Limits getLimits(Node &node, Type storageType) {
  Limits widest = getTypeLimits(storageType);
  return {node.getNumber("quant_min", widest.min),
          node.getNumber("quant_max", widest.max)};
}

static Shape perTensor(Node &, ArrayRef<int64_t> shape) { return Shape(shape); }

static Shape perChannel(Node &node, ArrayRef<int64_t> shape) {
  Shape block(shape);
  int64_t axis = node.getAxis("axis", shape.size());
  if (!node.hasFailed())
    block[axis] = 1;
  return block;
}

/// A token is a group as long as the last axis.
static Shape perGroup(Node &node, ArrayRef<int64_t> shape) {
  Shape block(shape.size(), 1);
  if (!shape.empty())
    block.back() =
        std::min(node.getInt("group_size", shape.back()), shape.back());
  return block;
}

static Shape perBlock(Node &node, ArrayRef<int64_t>) {
  return node.getInts("block_size");
}

/// How many blocks there are along each axis.
static FailureOr<Shape> countBlocks(Node &node, ArrayRef<int64_t> shape,
                                    ArrayRef<int64_t> block) {
  Shape grid;
  for (auto [extent, size] : llvm::zip(shape, block))
    if (size > 0 && extent % size == 0)
      grid.push_back(extent / size);
  if (node.hasFailed() || block.size() != shape.size() ||
      grid.size() != shape.size())
    return emitError(node.getLoc())
           << "cannot divide " << graph::formatShape(shape)
           << " into blocks of " << graph::formatShape(block);
  return grid;
}

/// The scales and zero points for `x`, which it may reshape to suit them.
static FailureOr<QuantizationParameters>
getParameters(Node &node, Expr &x, Granularity granularity, Type storageType) {
  Shape block = granularity(node, x.getShape());
  FailureOr<Shape> grid = countBlocks(node, x.getShape(), block);
  if (failed(grid))
    return failure();
  auto isMany = [](int64_t extent) { return extent != 1; };
  int64_t count = llvm::product_of(*grid);
  QuantizationParameters parameters;
  const int64_t *divided = llvm::find_if(*grid, isMany),
                *blocked = llvm::find_if(block, isMany);
  if (count == 1 ||
      (*divided == count && block[divided - grid->begin()] == 1)) {
    parameters.axis = count == 1 ? 0 : divided - grid->begin();
    *grid = {count};
  } else if (llvm::product_of(
                 ArrayRef(*grid).drop_front(blocked - block.begin())) == 1) {
    x = x.reshape({count, llvm::product_of(block)});
    *grid = {count};
  } else if (llvm::count_if(block, isMany) == 1) {
    parameters.axis = blocked - block.begin();
    parameters.blockSize = *blocked;
  } else {
    return emitError(node.getLoc(),
                     "blocks along several axes are not supported");
  }

  parameters.scale =
      node.get(node.has("scales") ? "scales" : "scale").reshape(*grid);
  if (Expr zero = node.getOptional(node.has("zero_points") ? "zero_points"
                                                           : "zero_point");
      zero && llvm::product_of(zero.getShape()) != 0) {
    zero = zero.reshape(*grid);
    parameters.zeroPoint = zero.isFloat() ? zero : zero.castTo(storageType);
  }
  if (!parameters.scale || node.hasFailed())
    return failure();
  return parameters;
}

template <Granularity Blocks>
static Value convertQuantize(Node &node) {
  Expr x = node.get("input");
  Extents shape = x.getExtents();
  Type storageType = node.getResultType();
  Limits limits = getLimits(node, storageType),
         widest = getTypeLimits(storageType);
  auto parameters = getParameters(node, x, Blocks, storageType);
  if (failed(parameters))
    return nullptr;
  bool isNarrow = limits.min > widest.min || limits.max < widest.max;
  // A clamp of the reals fuses into the op before it, as an activation does.
  if (isNarrow && node.has("scale") && !node.isVariable("scale")) {
    double scale = node.getNumber("scale"), zero = node.getNumber("zero_point");
    x = x.clamp((limits.min - zero) * scale, (limits.max - zero) * scale);
    isNarrow = false;
  }
  x = x.wrap(buildQuantize(node.getBuilder(), x, *parameters, storageType));
  if (isNarrow)
    x = x.combine<graph::MaxOp>(x.scalar(limits.min))
            .combine<graph::MinOp>(x.scalar(limits.max));
  return x.reshape(shape);
}

/// Whether `stored` is a constant of int8 or uint8 within `limits`.
static bool liesWithin(Expr stored, Limits limits) {
  FailureOr<graph::ConstantData> data = graph::evaluate(Value(stored));
  bool isUnsigned = stored.getType().isUnsignedInteger();
  return succeeded(data) && stored.getType().isInteger(8) &&
         llvm::all_of(data->getValues<uint8_t>(), [&](uint8_t byte) {
           int value = isUnsigned ? byte : static_cast<int8_t>(byte);
           return value >= limits.min && value <= limits.max;
         });
}

/// PyTorch keeps a 4-bit weight in a byte. `mayPack` lets it lose the other
/// four.
static Expr dequantize(Expr x, QuantizationParameters parameters,
                       bool mayPack) {
  if (!x)
    return x;
  OpBuilder &types = x.getBuilder().getOpBuilder();
  Expr zero = x.wrap(parameters.zeroPoint);
  for (Type nibble :
       {types.getIntegerType(4), types.getIntegerType(4, /*isSigned=*/false)})
    if (Limits room = getTypeLimits(nibble);
        mayPack && liesWithin(x, room) &&
        (!zero || zero.isFloat() || liesWithin(zero, room))) {
      x = x.castTo(nibble);
      parameters.zeroPoint = zero.isFloat() ? zero : zero.castTo(nibble);
      break;
    }
  return x.wrap(buildDequantize(x.getBuilder(), x, parameters));
}

template <Granularity Blocks>
static Value convertDequantize(Node &node) {
  Expr x = node.get("input");
  Extents shape = x.getExtents();
  Limits limits = getLimits(node, x.getType());
  auto parameters = getParameters(node, x, Blocks, x.getType());
  if (failed(parameters))
    return nullptr;
  return dequantize(x, *parameters, limits.max - limits.min < 16)
      .reshape(shape);
}

/// The constant bytes that an argument is converted from, or null.
static Expr matchConvertedBytes(Node &node, StringRef name) {
  std::optional<Node> conversion =
      node.getProducer(name, "aten._to_copy.default");
  Expr stored = conversion ? conversion->get() : node.wrap(nullptr);
  return stored && stored.getType().isInteger(8) &&
                 graph::getConstantAttr(stored)
             ? stored
             : node.wrap(nullptr);
}

Value matchDecomposedDequantize(Node &mul) {
  std::optional<Node> sub = mul.getProducer("self", "aten.sub.Tensor");
  if (!sub || sub->has("alpha") || !mul.getResultType().isF32())
    return nullptr;
  Expr stored = matchConvertedBytes(*sub, "self"),
       zero = matchConvertedBytes(*sub, "other");
  // [rows, columns], or [rows, groups, columns of a group].
  Shape shape(stored.getShape());
  if (!zero || shape.size() < 2 || shape.size() > 3 ||
      zero.getType() != stored.getType())
    return nullptr;
  Shape grid = shape;
  grid.back() = 1;
  Expr scale = mul.get("other");
  if (!scale.isFloat() || !graph::getConstantAttr(scale) ||
      scale.getShape() != ArrayRef(grid) || zero.getShape() != ArrayRef(grid))
    return nullptr;
  grid.pop_back();
  QuantizationParameters parameters{scale.reshape(grid), zero.reshape(grid)};
  if (shape.size() == 3) {
    parameters.axis = 1;
    parameters.blockSize = shape[2];
    stored = stored.reshape({shape[0], shape[1] * shape[2]});
  }
  return dequantize(stored, parameters, /*mayPack=*/true).reshape(shape);
}

/// The least and the greatest of each block and of zero.
static std::pair<Expr, Expr> findRanges(Node &node, Granularity granularity) {
  Expr x = node.get("input");
  Shape block = granularity(node, x.getShape());
  FailureOr<Shape> grid = countBlocks(node, x.getShape(), block);
  if (failed(grid))
    return {node.wrap(nullptr), node.wrap(nullptr)};
  Shape split, axes;
  for (auto [count, size] : llvm::zip(*grid, block)) {
    if (count != 1)
      split.push_back(count);
    if (size != 1) {
      axes.push_back(split.size());
      split.push_back(size);
    }
  }
  x = x.reshape(split);
  Extents result = node.getResultShape().value_or(*grid);
  return {buildMinimum(x, axes).reshape(result).clamp(-INFINITY, 0),
          buildMaximum(x, axes).reshape(result).clamp(0, INFINITY)};
}

static Value chooseAsymmetric(Node &node, Granularity granularity,
                              Limits limits, float leastScale) {
  auto [low, high] = findRanges(node, granularity);
  Expr scale =
      ((high - low) / (limits.max - limits.min)).clamp(leastScale, INFINITY);
  node.furtherResults = {(limits.min - (low / scale).apply(MathFunction::Round))
                             .clamp(limits.min, limits.max)};
  return scale;
}

/// Each side of the range must fit within its own number of steps.
static Value chooseSymmetric(Node &node, Granularity granularity, Limits steps,
                             float leastScale, double zeroPoint) {
  auto [low, high] = findRanges(node, granularity);
  Expr scale = (low / steps.min)
                   .combine<graph::MaxOp>(high / steps.max)
                   .clamp(leastScale, INFINITY);
  node.furtherResults = {scale.scalar(zeroPoint).broadcast(scale.getExtents())};
  return scale;
}

static Limits centerOnZero(Limits limits) {
  return {(limits.min - limits.max) / 2, (limits.max - limits.min) / 2};
}

static Value convertChooseAffine(Node &node) {
  Limits limits = getLimits(node, node.getScalarType("target_dtype"));
  float leastScale = node.getNumber("eps", std::numeric_limits<float>::min());
  StringRef mapping = node.getString("mapping_type", "");
  if (mapping == "ASYMMETRIC")
    return chooseAsymmetric(node, perBlock, limits, leastScale);
  if (mapping != "SYMMETRIC" && mapping != "SYMMETRIC_NO_CLIPPING_ERR")
    return node.fail("the mapping \"" + mapping + "\" is not supported");
  return chooseSymmetric(
      node, perBlock, mapping == "SYMMETRIC" ? centerOnZero(limits) : limits,
      leastScale, std::trunc((limits.min + limits.max + 1) / 2));
}

template <bool IsSymmetric>
static Value convertChoosePerTensor(Node &node) {
  Type storageType = node.getScalarType("dtype");
  Limits limits = getLimits(node, storageType);
  float leastScale = node.getNumber("eps");
  if (!IsSymmetric)
    return chooseAsymmetric(node, perTensor, limits, leastScale);
  return chooseSymmetric(node, perTensor, centerOnZero(limits), leastScale,
                         storageType.isUnsignedInteger(8) ? 128 : 0);
}

/// Sums of products of int8, in int32.
static Value convertIntegerMatMul(Node &node) {
  return buildIntegerMatMul(node.getBuilder(), {node.get(), nullptr},
                            {node.get("mat2"), nullptr});
}

ArrayRef<Converter> getQuantizedConverters() {
  constexpr StringLiteral converts =
      "input scale scales zero_point zero_points axis group_size block_size "
      "quant_min quant_max input_dtype out_dtype output_dtype";
  static const Converter rows[] = {
      {"quantized_decomposed.quantize_per_tensor", converts,
       convertQuantize<perTensor>},
      {"quantized_decomposed.dequantize_per_tensor", converts,
       convertDequantize<perTensor>},
      {"quantized_decomposed.quantize_per_channel", converts,
       convertQuantize<perChannel>},
      {"quantized_decomposed.dequantize_per_channel", converts,
       convertDequantize<perChannel>},
      {"quantized_decomposed.quantize_per_token "
       "quantized_decomposed.quantize_per_channel_group",
       converts, convertQuantize<perGroup>},
      {"quantized_decomposed.dequantize_per_token "
       "quantized_decomposed.dequantize_per_channel_group",
       converts, convertDequantize<perGroup>},
      {"torchao.quantize_affine", converts, convertQuantize<perBlock>},
      {"torchao.dequantize_affine", converts, convertDequantize<perBlock>},
      {"quantized_decomposed.choose_qparams", "input quant_min quant_max eps",
       convertChoosePerTensor<false>},
      {"quantized_decomposed.choose_qparams_symmetric",
       "input quant_min quant_max eps", convertChoosePerTensor<true>},
      {"quantized_decomposed.choose_qparams_per_token", "input",
       [](Node &node) {
         return chooseSymmetric(node, perGroup, {-127, 127}, 1e-5f / 127, 0);
       }},
      {"quantized_decomposed.choose_qparams_per_token_asymmetric "
       "quantized_decomposed._choose_qparams_per_token_asymmetric_impl",
       "input",
       [](Node &node) {
         return chooseAsymmetric(node, perGroup, {-128, 127},
                                 std::numeric_limits<float>::epsilon());
       }},
      {"torchao.choose_qparams_affine",
       "input mapping_type block_size target_dtype quant_min quant_max eps "
       "scale_dtype zero_point_dtype keepdim",
       convertChooseAffine},
      {"_int_mm", "self mat2", convertIntegerMatMul},
  };
  return rows;
}

} // namespace mlir::precast::torch
