#ifndef PRECAST_DIALECTS_GRAPH_LINEAROPS_TD
#define PRECAST_DIALECTS_GRAPH_LINEAROPS_TD

include "dialects/graph/GraphBase.td"

// Both ops take an input, weights and an optional bias, in that order, and have
// the output channels on the last axis of the weights and of the result.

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

#endif // PRECAST_DIALECTS_GRAPH_LINEAROPS_TD
