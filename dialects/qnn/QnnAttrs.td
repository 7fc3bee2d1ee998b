#ifndef PRECAST_DIALECTS_QNN_QNNATTRS_TD
#define PRECAST_DIALECTS_QNN_QNNATTRS_TD

include "dialects/qnn/QnnBase.td"
include "mlir/IR/EnumAttr.td"

// These serialize by name, so their numbers mean nothing outside the compiler.
class Qnn_Enum<string name, string summary, list<I32EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = Qnn_Dialect.cppNamespace;
}

class Qnn_EnumAttr<Qnn_Enum info, string mnemonic>
    : EnumAttr<Qnn_Dialect, info, mnemonic> {
  let assemblyFormat = "`<` $value `>`";
}

def Qnn_RoundingMode : Qnn_Enum<"RoundingMode",
    "whether a pool's last window may overhang",
    [I32EnumCase<"Floor", 0, "FLOOR">, I32EnumCase<"Ceil", 1, "CEIL">]>;
def Qnn_RoundingModeAttr : Qnn_EnumAttr<Qnn_RoundingMode, "rounding_mode">;

def Qnn_PadScheme : Qnn_Enum<"PadScheme", "what padding holds",
    [I32EnumCase<"Constant", 0, "CONSTANT">, I32EnumCase<"Edge", 1, "EDGE">,
     I32EnumCase<"Reflect", 2, "MIRROR_REFLECT">,
     I32EnumCase<"Symmetric", 3, "MIRROR_SYMMETRIC">]>;
def Qnn_PadSchemeAttr : Qnn_EnumAttr<Qnn_PadScheme, "scheme">;

def Qnn_Neuron : Qnn_Enum<"Neuron", "an activation function",
    [I32EnumCase<"HardSigmoid", 0, "HARD_SIGMOID">]>;
def Qnn_NeuronAttr : Qnn_EnumAttr<Qnn_Neuron, "neuron">;

def Qnn_DepthMode : Qnn_Enum<"DepthMode",
    "whether a block's position or the channel varies slowest in depth",
    [I32EnumCase<"Dcr", 0, "DCR">, I32EnumCase<"Crd", 1, "CRD">]>;
def Qnn_DepthModeAttr : Qnn_EnumAttr<Qnn_DepthMode, "mode">;

def Qnn_Reduction : Qnn_Enum<"Reduction", "how an update meets the old value",
    [I32EnumCase<"None", 0, "NONE">, I32EnumCase<"Add", 1, "ADD">,
     I32EnumCase<"Mul", 2, "MUL">]>;
def Qnn_ReductionAttr : Qnn_EnumAttr<Qnn_Reduction, "reduction">;

// The encodings that have too many scales for a type. runtime/schema/qnn.fbs
// gives their meaning.
class Qnn_EncodingAttr<string name, string keyword> : AttrDef<Qnn_Dialect, name> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
}

def Qnn_BlockAttr : Qnn_EncodingAttr<"Block", "block"> {
  let summary = "A scale and an offset for each block of these extents";
  let parameters = (ins "DenseI64ArrayAttr":$extents,
                        "DenseF32ArrayAttr":$scales,
                        "DenseI32ArrayAttr":$offsets);
}

def Qnn_ExpansionAttr : Qnn_EncodingAttr<"Expansion", "expansion"> {
  let summary = "LPBQ: each channel's scale, times 1 to 16 for each block";
  let parameters = (ins "int64_t":$axis, "DenseF32ArrayAttr":$scales,
                        "DenseI8ArrayAttr":$multipliers);
}

#endif // PRECAST_DIALECTS_QNN_QNNATTRS_TD
