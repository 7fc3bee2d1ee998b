#ifndef PRECAST_DIALECTS_QNN_MOVEMENTOPS_TD
#define PRECAST_DIALECTS_QNN_MOVEMENTOPS_TD

include "dialects/qnn/QnnAttrs.td"

class Qnn_MovementOp<string mnemonic, string what, dag parameters = (ins)>
    : Qnn_NodeOp<mnemonic, what, [Qnn_SharedEncoding]> {
  let arguments = !con((ins Qnn_Activation:$input), parameters);
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Qnn_ReshapeOp : Qnn_MovementOp<"Reshape",
    "The same elements in the same order, under another shape">;

def Qnn_TransposeOp : Qnn_MovementOp<"Transpose",
    "Axis i of the result is axis `perm[i]` of the input",
    (ins DenseI64ArrayAttr:$perm)>;

def Qnn_ConcatOp : Qnn_MovementOp<"Concat", "Joins tensors along `axis`"> {
  let arguments = (ins Variadic<Qnn_Activation>:$inputs, I64Attr:$axis);
}

def Qnn_StridedSliceOp : Qnn_MovementOp<"StridedSlice",
    "Evenly spaced elements along each axis", (ins I64ElementsAttr:$ranges)> {
  let description = [{
    `ranges` has a row [begin, end, stride] for each axis. The end is left out,
    and is -1 for a negative stride that reaches the first element.
  }];
}

def Qnn_PadOp : Qnn_MovementOp<"Pad", "Surrounds a tensor with a real value",
    (ins Qnn_PadSchemeAttr:$scheme, I64ElementsAttr:$pad_amount,
         F32Attr:$pad_constant_value)> {
  let description = [{
    `pad_amount` has a row [before, after] for each axis.
  }];
}

#endif // PRECAST_DIALECTS_QNN_MOVEMENTOPS_TD
