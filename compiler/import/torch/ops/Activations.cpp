// Activation functions, and dropout.

#include "compiler/import/decompose/Activations.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

template <Expr (*Build)(Expr)>
static Value convertActivation(Node &node) {
  return Build(node.getPromoted());
}

static Expr scaleBy(Expr x, double factor) {
  return factor == 1 ? x : x * factor;
}

static Value convertElu(Node &node) {
  Expr x = node.get();
  Expr negative = scaleBy(x, node.getNumber("input_scale", 1))
                      .apply(graph::MathFunction::Expm1) *
                  node.getNumber("alpha", 1);
  return scaleBy(select(x < 0, negative, x), node.getNumber("scale", 1));
}

static Value convertSelu(Node &node) {
  constexpr double kAlpha = 1.6732632423543772;
  constexpr double kScale = 1.0507009873554805;
  return buildElu(node.get(), kAlpha) * kScale;
}

static Value convertSoftplus(Node &node) {
  double beta = node.getNumber("beta", 1);
  Expr x = node.get(), scaled = scaleBy(x, beta);
  return select(scaled > node.getNumber("threshold", 20), x,
                scaleBy(buildSoftplus(scaled), 1 / beta));
}

/// A vector of slopes lies along the channels.
static Value convertPRelu(Node &node) {
  Expr x = node.get(), slope = node.get("weight");
  if (slope.getRank() != 1)
    return buildPRelu(x, slope);
  graph::Shape shape(std::max<int64_t>(x.getRank() - 1, 0), 1);
  if (!shape.empty())
    shape.front() = slope.getShape().front();
  slope = slope.reshape(shape);
  return slope ? buildPRelu(x, slope) : slope;
}

static Value convertGlu(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), -1);
  if (node.hasFailed())
    return nullptr;
  Extent half = floorDiv(x.getExtents()[axis], 2);
  auto take = [&](const Extent &start) {
    return x.wrap(sliceAlong(node.getBuilder(), x, axis, start, half));
  };
  return take(0) * buildSigmoid(take(half));
}

static Value convertGelu(Node &node) {
  StringRef approximation = node.getString("approximate", "none");
  if (approximation != "none" && approximation != "tanh")
    return node.fail("the approximation \"" + approximation +
                     "\" is not supported");
  return approximation == "tanh" ? buildGeluTanh(node.get())
                                 : buildGelu(node.get());
}

/// Unlike in ONNX, NaN stays.
template <bool IsSoft>
static Value convertShrink(Node &node) {
  Expr x = node.get();
  double width = node.getNumber("lambd", 0.5);
  FloatType stored = node.getRecordedFloats("self");
  if (!stored)
    return node.fail("expected floats");
  if (IsSoft)
    return x - x.clamp(-width, width);
  Expr rounded = x.scalar(width).castTo(stored).castTo(x.getType());
  return select(buildAbs(x) <= rounded, x.scalar(0), x);
}

static Value convertDropout(Node &node) {
  if (node.getInt("train") && node.getNumber("p") != 0)
    return node.fail(
        "training mode is not supported; call eval() before exporting");
  return node.get(node.has("self") ? "self" : "input");
}

ArrayRef<Converter> getActivationConverters() {
  static const Converter rows[] = {
      {"relu", "self",
       [](Node &node) -> Value { return node.get().clamp(0, INFINITY); }},
      {"relu6", "self",
       [](Node &node) -> Value { return node.get().clamp(0, 6); }},
      {"hardtanh", "self min_val max_val",
       [](Node &node) -> Value {
         return node.get().clamp(node.getNumber("min_val", -1),
                                 node.getNumber("max_val", 1));
       }},
      {"leaky_relu", "self negative_slope",
       [](Node &node) -> Value {
         return buildLeakyRelu(node.get(),
                               node.getNumber("negative_slope", 0.01));
       }},
      {"hardsigmoid", "self",
       [](Node &node) -> Value {
         return buildHardSigmoid(node.get(), 1.0 / 6, 0.5);
       }},
      {"silu", "self",
       [](Node &node) -> Value { return buildSwish(node.get(), 1); }},
      {"hardswish", "self", convertActivation<buildHardSwish>},
      {"sigmoid special_expit", "self", convertActivation<buildSigmoid>},
      {"tanh", "self", convertActivation<buildTanh>},
      {"mish", "self", convertActivation<buildMish>},
      {"softplus", "self beta threshold", convertSoftplus},
      {"gelu", "self approximate", convertGelu},
      {"dropout feature_dropout alpha_dropout feature_alpha_dropout "
       "native_dropout",
       "input self p train", convertDropout, Aliasing::View},
      {"elu", "self alpha scale input_scale", convertElu},
      {"selu", "self", convertSelu},
      {"celu", "self alpha",
       [](Node &node) -> Value {
         return buildCelu(node.get(), node.getNumber("alpha", 1));
       }},
      {"prelu _prelu_kernel", "self weight", convertPRelu},
      {"glu", "self dim", convertGlu},
      {"log_sigmoid", "self",
       [](Node &node) -> Value { return -buildSoftplus(-node.get()); }},
      {"threshold", "self threshold value",
       [](Node &node) -> Value {
         return select(node.get() <= node.getPromoted("threshold"),
                       node.getPromoted("value"), node.get());
       }},
      {"hardshrink", "self lambd", convertShrink</*IsSoft=*/false>},
      {"softshrink", "self lambd", convertShrink</*IsSoft=*/true>},
  };
  return rows;
}

} // namespace mlir::precast::torch
