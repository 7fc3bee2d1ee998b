#ifndef PRECAST_DIALECTS_QNN_INDEXINGOPS_TD
#define PRECAST_DIALECTS_QNN_INDEXINGOPS_TD

include "dialects/qnn/QnnAttrs.td"

// Indices are never negative.
class Qnn_IndexingOp<string mnemonic, string what, dag rest>
    : Qnn_NodeOp<mnemonic, what, [Qnn_SharedEncoding]> {
  let arguments = !con((ins Qnn_Movable:$input, Qnn_Int32:$indices), rest);
  let results = (outs Qnn_Movable:$result);
  let hasVerifier = 1;
}

def Qnn_GatherOp : Qnn_IndexingOp<"Gather", "Picks slices along `axis`",
    (ins I64Attr:$axis)>;

def Qnn_GatherElementsOp : Qnn_IndexingOp<"GatherElements",
    "For each index, the element at that position along `axis`",
    (ins I64Attr:$axis)>;

def Qnn_ScatterNdOp : Qnn_IndexingOp<"ScatterNd",
    "The input, updated at the slices that rows of indices point to",
    (ins Qnn_Movable:$updates, Qnn_ReductionAttr:$reduction)>;

#endif // PRECAST_DIALECTS_QNN_INDEXINGOPS_TD
