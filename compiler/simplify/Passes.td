include "mlir/Pass/PassBase.td"

def WidenShortFloatsPass : Pass<"widen-short-floats", "func::FuncOp"> {
  let summary = "Keeps the values between a 16-bit model's ops in f32";
  let description = [{
    Ops compute in f32. Rounding between them would lose accuracy, and hide each
    from its neighbours. Casts that the model itself has remain, and so does the
    width of its tables.

    ```mlir
    %0 = graph.cast %x {provisional} : (tensor<4xf32>) -> tensor<4xf16>
    %1 = graph.reshape %0
    %2 = graph.cast %1 : (tensor<2x2xf16>) -> tensor<2x2xf32>
    ```
    becomes
    ```mlir
    %2 = graph.reshape %x
    ```
  }];
}

def SinkTransposesPass : Pass<"sink-transposes", "func::FuncOp"> {
  let summary = "Moves transposes towards the results, where most cancel";
  let description = [{
    An importer wraps each spatial op in transposes to channels-last and back.
    Passing them through the ops in between leaves them only at a model's edges.

    ```mlir
    %0 = graph.transpose %x {permutation = array<i64: 0, 3, 1, 2>}
    %1 = graph.tanh %0
    %2 = graph.transpose %1 {permutation = array<i64: 0, 2, 3, 1>}
    ```
    becomes
    ```mlir
    %2 = graph.tanh %x
    ```
  }];
}

def AbsorbConversionsPass : Pass<"absorb-conversions", "func::FuncOp"> {
  let summary = "Makes integer ops of those between a dequantize and a quantize";
  let description = [{
    This is how a model that is already quantized keeps its encodings.

    ```mlir
    %0 = graph.dequantize %x
    %1 = graph.dequantize %w
    %2 = graph.matmul %0, %1
    %y = graph.quantize %2
    ```
    becomes
    ```mlir
    %y = graph.matmul %x, %w
    ```
  }];
}

def AbsorbWeightsPass : Pass<"absorb-weights", "func::FuncOp"> {
  let summary = "Lets layers read quantized weights as they are stored";
  let description = [{
    This is for what `absorb-conversions` leaves: layers whose input or result
    is float, and encodings by block. Rows of a table are gathered before they
    are dequantized.

    ```mlir
    %0 = graph.dequantize_blocks %w, %scales {block = array<i64: 32, 1>}
    %y = graph.matmul %x, %0
    ```
    becomes
    ```mlir
    %y = graph.block_matmul %x, %w, %scales {block_size = 32}
    ```
  }];
}

def RecomposePass : Pass<"recompose", "func::FuncOp"> {
  let summary = "Makes single ops of activations and norms that were spelled out";
  let description = [{
    It finds SiLU, hard-swish, both forms of GELU, softmax, and layer and RMS
    norms, however their products are ordered and grouped. A norm's scale and bias are
    left to `fold-into-linear`. A max or a min with a number becomes a clamp.

    ```mlir
    %0 = graph.sigmoid %x
    %1 = graph.mul %0, %x
    ```
    becomes
    ```mlir
    %1 = graph.silu %x
    ```
  }];
}

def RecomposeAttentionPass : Pass<"recompose-attention", "func::FuncOp"> {
  let summary = "Makes a single op of attention that was spelled out";
  let description = [{
    It sees through scales on either side of the first product, masks that are
    added or selected, reshapes of the batch, and the two guards that exporters
    put around a softmax for rows that are wholly masked. It drops a constant
    mask that changes no score. Keys and values that were repeated for the heads
    that share them broadcast instead.

    ```mlir
    %0 = graph.transpose %k {permutation = array<i64: 0, 2, 1>}
    %1 = graph.matmul %q, %0
    %2 = graph.add %1, %mask
    %3 = graph.softmax %2 {axis = 2}
    %y = graph.matmul %3, %v
    ```
    becomes
    ```mlir
    %y = graph.attention %q, %k, %v, %mask {scale = 1.0 : f32}
    ```
  }];
}

def FoldIntoLinearPass : Pass<"fold-into-linear", "func::FuncOp"> {
  let summary = "Folds per-channel constants and zero padding into conv, "
                "matmul and norms";
  let description = [{
    This is how batch normalization disappears. The new weights are new
    constants, so another user of the old ones is not affected.

    ```mlir
    %0 = graph.conv %x, %w
    %1 = graph.mul %0, %scale
    %2 = graph.add %1, %shift
    ```
    becomes
    ```mlir
    %2 = graph.conv %x, %w_times_scale, %shift
    ```
  }];
}

def ApplyBackendRewritesPass : Pass<"apply-backend-rewrites", "ModuleOp"> {
  let summary = "Applies the rewrites of the module's backends, and "
                "canonicalizes";
  let description = [{
    A backend restates ops that it lacks in terms of ops that it has. For `qnn`,

    ```mlir
    %y = graph.silu %x
    ```
    becomes
    ```mlir
    %0 = graph.sigmoid %x
    %y = graph.mul %x, %0
    ```
  }];
}
