#ifndef PRECAST_DIALECTS_GRAPH_GRAPHENUMS_TD
#define PRECAST_DIALECTS_GRAPH_GRAPHENUMS_TD

include "mlir/IR/EnumAttr.td"

// The cases are in the order of runtime/kernels/Attributes.h, and are written in
// lower case.
class Graph_Enum<string name, string what, list<string> names>
    : I32EnumAttr<name, what, !foreach(index, !range(names),
          I32EnumAttrCase<names[index], index, !tolower(names[index])>)> {
  let cppNamespace = "::mlir::precast::graph";
}

def Graph_MathFunction : Graph_Enum<"MathFunction", "function of one real", [
  "Abs", "Floor", "Ceil", "Round", "Sqrt", "Exp", "Expm1", "Log", "Log1p", "Erf",
  "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh",
  "Acosh", "Atanh"]>;

def Graph_Comparison : Graph_Enum<"Comparison", "comparison",
  ["Equal", "Less", "LessEqual"]>;

def Graph_BitOperation : Graph_Enum<"BitOperation", "operation on bits",
  ["And", "Or", "Xor", "ShiftLeft", "ShiftRight"]>;

def Graph_Combiner : Graph_Enum<"Combiner", "way to make one value of two",
  ["Add", "Mul", "Max", "Min", "Replace"]>;

#endif // PRECAST_DIALECTS_GRAPH_GRAPHENUMS_TD
