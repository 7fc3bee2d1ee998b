#ifndef PRECAST_DIALECTS_GRAPH_LINEAROPS_TD
#define PRECAST_DIALECTS_GRAPH_LINEAROPS_TD

include "dialects/graph/GraphBase.td"

// `conv` and `matmul` take an input, weights and an optional bias, in that
// order, and have the output channels on the last axis of the weights and of
// the result. Weights may be quantized when the input is not. If both are, the
// result is quantized too, or is the plain i32 sums.

def Graph_ConvOp : Graph_InferredOp<"conv"> {
  let summary = "Convolution over one to three spatial axes";
  let description = [{
    The input is [batch, spatial..., channels] and the filter is
    [spatial..., channels / groups, outputs]. Padding is the real value 0. A
    quantized bias is i32, with the product of the other two scales.

    ```mlir
    %y = graph.conv %x, %w, %b {strides = array<i64: 2, 2>,
        dilations = array<i64: 1, 1>, pads_before = array<i64: 1, 1>,
        pads_after = array<i64: 1, 1>}
        : (tensor<1x8x8x3xf32>, tensor<3x3x3x16xf32>, tensor<16xf32>)
        -> tensor<1x4x4x16xf32>
    ```
  }];
  let arguments = (ins Graph_Tensor:$input, Graph_Tensor:$filter,
                       Optional<Graph_Tensor>:$bias,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations,
                       DenseI64ArrayAttr:$pads_before,
                       DenseI64ArrayAttr:$pads_after,
                       DefaultValuedAttr<I64Attr, "1">:$groups);
}

def Graph_MatMulOp : Graph_InferredOp<"matmul"> {
  let summary = "[batch..., M, K] times [batch..., K, N], plus a bias [N]";
  let arguments = (ins Graph_Tensor:$lhs, Graph_Tensor:$rhs,
                       Optional<Graph_Tensor>:$bias);
}

def Graph_BlockMatMulOp : Graph_InferredOp<"block_matmul", [Graph_PlainOnly]> {
  let summary = "[..., K] times a [K, N] that `dequantize_blocks` would give";
  let description = [{
    A block is `block_size` neighbours in a column. The real weights are never
    all in memory. With `may_round_input`, a backend may first round each 32
    neighbouring inputs to 8 bits, under a scale of their own.
  }];
  let arguments = (ins Graph_Tensor:$lhs, Graph_Tensor:$weights,
                       Graph_Tensor:$scales,
                       Optional<Graph_Tensor>:$zero_points,
                       I64Attr:$block_size, UnitAttr:$may_round_input);
}

def Graph_AttentionOp : Graph_InferredOp<"attention", [Graph_PlainOnly]> {
  let summary = "softmax(mask(query * transpose(key) * scale)) * value";
  let description = [{
    The query is [batch..., L, D], the key [batch..., S, D], and the value
    [batch..., S, E]. Heads are batch axes, and share keys by broadcasting.

    Each mask broadcasts to [batch..., L, S], and they apply in order. One of f32
    is added to the scores. Where one of i1 is false, the score becomes `fill`.
    A query whose scores are all minus infinity is blind: it gives NaN, as a
    softmax would, or zeros with `zero_blind`.

    ```mlir
    %y = graph.attention %q, %k, %v, %mask {scale = 0.25 : f32, fill = 0.0 : f32}
        : (tensor<4x9x16xf32>, tensor<4x7x16xf32>, tensor<4x7x8xf32>,
           tensor<1x1x7xf32>) -> tensor<4x9x8xf32>
    ```
  }];
  let arguments = (ins Graph_Tensor:$query, Graph_Tensor:$key,
                       Graph_Tensor:$value, Variadic<Graph_Tensor>:$masks,
                       F32Attr:$scale, F32Attr:$fill, UnitAttr:$zero_blind);
}

#endif // PRECAST_DIALECTS_GRAPH_LINEAROPS_TD
