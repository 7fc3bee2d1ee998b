#ifndef PRECAST_DIALECTS_QNN_STRUCTUREOPS_TD
#define PRECAST_DIALECTS_QNN_STRUCTUREOPS_TD

include "dialects/qnn/QnnAttrs.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"

def Qnn_GraphOp : Qnn_Op<"graph", [FunctionOpInterface, IsolatedFromAbove]> {
  let summary = "What the NPU runs in one call";
  let description = [{
    The arguments are the APP_WRITE tensors, and the returned values are the
    APP_READ ones. A dispatch passes the arguments, and then the stored values
    of each `qnn.static` that borrows them, in order.

    `qnn.dynamic`, on an argument or a result, flags the extents that are only
    bounds. `qnn.updates`, on a result, is the index of an argument that is the
    same APP_READWRITE tensor. A dispatch has only the result for it.

    `contexts` is the FlatBuffer of what Qualcomm's compiler made of the graph.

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
                       OptionalAttr<TypedAttrInterface>:$contexts,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region SizedRegion<1>:$body);
  let extraClassDeclaration = [{
    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
    Region *getCallableRegion() { return &getBody(); }

    /// The argument that a result updates, or null.
    BlockArgument getUpdatedArgument(unsigned result);
    /// The values that a dispatch passes, in order.
    SmallVector<Value> getDispatchInputs();
    /// The type of a `graph.dispatch` of this graph.
    FunctionType getDispatchType();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let hasVerifier = 1;
}

// Not pure: removing or merging these would change what a dispatch must pass.
def Qnn_StaticOp : Qnn_Op<"static", [HasParent<"GraphOp">]> {
  let summary = "A STATIC tensor, which owns its `value` or else borrows its "
                "data from the dispatch";
  let description = [{
    With `bits`, each value has only the low bits of its element. Scales for
    blocks are an `encoding` over a plain type.

    ```mlir
    %narrow = qnn.static {bits = 4 : i32} : tensor<8x!quant.uniform<i8:f32, 0.5>>
    %lpbq = qnn.static {bits = 4 : i32, encoding = #qnn.expansion<axis = 0,
        scales = [0.5, 0.25], multipliers = [1, 16, 3, 8]>} : tensor<2x64xi8>
    ```
  }];
  let arguments = (ins OptionalAttr<TypedAttrInterface>:$value,
                       OptionalAttr<I32Attr>:$bits,
                       OptionalAttr<AnyAttrOf<[Qnn_BlockAttr,
                                               Qnn_ExpansionAttr]>>:$encoding);
  let results = (outs Qnn_Tensor:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Qnn_ReturnOp : Qnn_Op<"return", [HasParent<"GraphOp">, Pure, Terminator]> {
  let summary = "Gives the outputs of a graph";
  let arguments = (ins Variadic<Qnn_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

#endif // PRECAST_DIALECTS_QNN_STRUCTUREOPS_TD
