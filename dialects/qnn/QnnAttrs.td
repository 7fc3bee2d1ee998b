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
    [I32EnumCase<"Constant", 0, "CONSTANT">]>;
def Qnn_PadSchemeAttr : Qnn_EnumAttr<Qnn_PadScheme, "scheme">;

def Qnn_Neuron : Qnn_Enum<"Neuron", "an activation function",
    [I32EnumCase<"HardSigmoid", 0, "HARD_SIGMOID">]>;
def Qnn_NeuronAttr : Qnn_EnumAttr<Qnn_Neuron, "neuron">;

#endif // PRECAST_DIALECTS_QNN_QNNATTRS_TD
