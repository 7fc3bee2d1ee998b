include "mlir/Pass/PassBase.td"

def CalibratePass : Pass<"calibrate", "ModuleOp"> {
  let summary = "Runs samples through the model and records each tensor's range";
  let description = [{
    It compiles a copy of the model for this machine, with the tensors whose
    ranges matter as outputs, and holds one sample at a time.

    ```mlir
    %0 = graph.tanh %x
    ```
    becomes
    ```mlir
    %0 = graph.range %x {min = -2.0, max = 3.0}
    %1 = graph.tanh %0
    %2 = graph.range %1 {min = -0.96, max = 0.99}
    ```
  }];
  let options = [
    Option<"data", "data", "std::string", "",
           "A folder of .npz files, one sample each, keyed by input name">,
  ];
}

def ApplyEncodingsPass : Pass<"apply-encodings", "ModuleOp"> {
  let summary = "Turns ops with known ranges into 8-bit integer ops";
  let description = [{
    Activations become asymmetric u8, weights symmetric i8 for each output
    channel, and biases i32. Conversions appear only where a quantized op meets
    one that is not. docs/quantization.md has the rules.

    ```mlir
    %0 = graph.range %x {min = 0.0, max = 2.55}
    %1 = graph.matmul %0, %w
    %y = graph.range %1 {min = 0.0, max = 25.5}
    ```
    becomes
    ```mlir
    %0 = graph.quantize %x -> tensor<...x!quant.uniform<u8:f32, 0.01>>
    %1 = graph.matmul %0, %w_i8 -> tensor<...x!quant.uniform<u8:f32, 0.1>>
    %y = graph.dequantize %1
    ```
  }];
}
