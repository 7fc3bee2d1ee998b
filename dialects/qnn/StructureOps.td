#ifndef PRECAST_DIALECTS_QNN_STRUCTUREOPS_TD
#define PRECAST_DIALECTS_QNN_STRUCTUREOPS_TD

include "dialects/qnn/QnnBase.td"
include "mlir/Interfaces/FunctionInterfaces.td"

def Qnn_GraphOp : Qnn_Op<"graph", [FunctionOpInterface, IsolatedFromAbove]> {
  let summary = "What the NPU of one SoC runs in one call";
  let description = [{
    The arguments are the APP_WRITE tensors, and the returned values are the
    APP_READ ones. A dispatch passes the arguments, and then the stored values
    of each `qnn.static` in order.

    ```mlir
    qnn.graph @scale(%x: tensor<4xf32>) -> tensor<4xf32>
        attributes {soc = "SM8650"} {
      %w = qnn.static : tensor<4xf32>
      %y = qnn.ElementWiseMultiply %x, %w
          : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      qnn.return %y : tensor<4xf32>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type, StrAttr:$soc,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region SizedRegion<1>:$body);
  let extraClassDeclaration = [{
    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
    Region *getCallableRegion() { return &getBody(); }

    /// The type of a `graph.dispatch` of this graph.
    FunctionType getDispatchType();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

// Not pure: removing or merging these would change what a dispatch must pass.
def Qnn_StaticOp : Qnn_Op<"static", [HasParent<"GraphOp">]> {
  let summary = "A STATIC tensor, which borrows its data from the dispatch";
  let results = (outs Qnn_Tensor:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Qnn_ReturnOp : Qnn_Op<"return", [HasParent<"GraphOp">, Pure, Terminator]> {
  let summary = "Gives the outputs of a graph";
  let arguments = (ins Variadic<Qnn_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

#endif // PRECAST_DIALECTS_QNN_STRUCTUREOPS_TD
