include "mlir/Pass/PassBase.td"

def TakeFramesPass : Pass<"take-frames", "ModuleOp"> {
  let summary = "Makes an input 8-bit pixels, and compiles in their scaling";
  let description = [{
    With `input=rgba`,
    ```mlir
    func.func @forward(%x: tensor<1x3x8x8xf32>)
    ```
    becomes
    ```mlir
    func.func @forward(%frame: tensor<1x8x8x4x!quant.uniform<u8:f32, 1.0>>) {
      %0 = graph.slice %frame
      %1 = graph.dequantize %0
      %2 = graph.sub %1, %mean
      %3 = graph.mul %2, %scale
      %x = graph.transpose %3
    ```
  }];
  let options = [
    Option<"input", "input", "std::string", "",
           "The format of the pixels, after NAME= if there are several inputs">,
    ListOption<"mean", "mean", "float", "What to subtract from each channel">,
    ListOption<"scale", "scale", "float", "What to multiply each channel by">,
  ];
}

def UseIntegerPortsPass : Pass<"use-integer-ports", "ModuleOp"> {
  let summary = "Leaves it to the caller to quantize inputs or dequantize outputs";
  let description = [{
    With `inputs`,
    ```mlir
    func.func @forward(%x: tensor<4xf32>) {
      %0 = graph.quantize %x
    ```
    becomes
    ```mlir
    func.func @forward(%0: tensor<4x!quant.uniform<u8:f32, 0.5:3>>) {
    ```
  }];
  let options = [
    Option<"inputs", "inputs", "bool", "false", "Change the float inputs">,
    Option<"outputs", "outputs", "bool", "false", "Change the float outputs">,
  ];
}
