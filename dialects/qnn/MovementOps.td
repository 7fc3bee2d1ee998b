#ifndef PRECAST_DIALECTS_QNN_MOVEMENTOPS_TD
#define PRECAST_DIALECTS_QNN_MOVEMENTOPS_TD

include "dialects/qnn/QnnAttrs.td"

class Qnn_MovementOp<string mnemonic, string what, dag parameters = (ins)>
    : Qnn_NodeOp<mnemonic, what, [Qnn_SharedEncoding]> {
  let arguments = !con((ins Qnn_Movable:$input), parameters);
  let results = (outs Qnn_Movable:$result);
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Qnn_ReshapeOp : Qnn_MovementOp<"Reshape",
    "The same elements in the same order, under another shape">;

def Qnn_TransposeOp : Qnn_MovementOp<"Transpose",
    "Axis i of the result is axis `perm[i]` of the input",
    (ins DenseI64ArrayAttr:$perm)>;

def Qnn_ConcatOp : Qnn_MovementOp<"Concat", "Joins tensors along `axis`"> {
  let arguments = (ins Variadic<Qnn_Movable>:$inputs, I64Attr:$axis);
}

def Qnn_StridedSliceOp : Qnn_MovementOp<"StridedSlice",
    "Evenly spaced elements along each axis",
    (ins I64ElementsAttr:$ranges, OptionalAttr<I32Attr>:$begin_mask,
         OptionalAttr<I32Attr>:$end_mask, OptionalAttr<I32Attr>:$shrink_axes,
         OptionalAttr<I32Attr>:$new_axes_mask)> {
  let description = [{
    `ranges` has a row [begin, end, stride] for each axis. The end is left out,
    and is -1 for a negative stride that reaches the first element.

    A mask has a bit for each axis. It takes that axis from its start, or to its
    end, or only at `begin` and drops it. A bit of `new_axes_mask` is an axis of
    the result, with extent 1.
  }];
}

def Qnn_PadOp : Qnn_MovementOp<"Pad", "Surrounds a tensor with a real value",
    (ins Qnn_PadSchemeAttr:$scheme, I64ElementsAttr:$pad_amount,
         F32Attr:$pad_constant_value)> {
  let description = [{
    `pad_amount` has a row [before, after] for each axis.
  }];
}

def Qnn_TileOp : Qnn_MovementOp<"Tile", "Repeats a tensor along each axis",
    (ins DenseI64ArrayAttr:$multiples)>;

let hasFolder = 0 in {
  def Qnn_PackOp : Qnn_MovementOp<"Pack", "Stacks tensors along a new `axis`"> {
    let arguments = (ins Variadic<Qnn_Movable>:$inputs, I64Attr:$axis);
  }

  let results = (outs Variadic<Qnn_Movable>:$parts) in {
    def Qnn_UnPackOp : Qnn_MovementOp<"UnPack",
        "Each slice along `axis`, without that axis", (ins I64Attr:$axis)>;
    def Qnn_SplitOp : Qnn_MovementOp<"Split",
        "Cuts `axis` before each `split_index`",
        (ins I64Attr:$axis, DenseI64ArrayAttr:$split_index)>;
  }
}

#endif // PRECAST_DIALECTS_QNN_MOVEMENTOPS_TD
