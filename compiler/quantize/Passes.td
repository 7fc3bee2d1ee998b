include "mlir/Pass/PassBase.td"

def QuantizePass : Pass<"precast-quantize", "ModuleOp"> {
  let summary = "Turns float ops into quantized ones";
  let description = [{
    It makes a recipe, by calibrating or from a file of encodings, raises the
    precision of layers until the outputs are accurate enough, and applies the
    recipe. docs/quantization.md has the rules.

    With the scheme w8a8,
    ```mlir
    %y = graph.matmul %x, %w
    ```
    becomes
    ```mlir
    %0 = graph.quantize %x -> tensor<...x!quant.uniform<u8:f32, 0.01>>
    %1 = graph.matmul %0, %w_i8 -> tensor<...x!quant.uniform<u8:f32, 0.1>>
    %y = graph.dequantize %1
    ```
  }];
  let options = [
    Option<"scheme", "scheme", "std::string", "\"w8a8\"", "As --quantize">,
    Option<"calibration", "calibration", "std::string", "", "As --calibration">,
    Option<"encodings", "encodings", "std::string", "", "As --encodings">,
  ];
}
