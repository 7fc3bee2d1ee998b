#ifndef PRECAST_DIALECTS_PROGRAM_PROGRAMBASE_TD
#define PRECAST_DIALECTS_PROGRAM_PROGRAMBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Program_Dialect : Dialect {
  let name = "program";
  let cppNamespace = "::mlir::precast::program";
  let summary = "What the runtime executes";
  let description = [{
    A method declares buffers, and has four kinds of instruction: calls, scalar
    arithmetic, checks and branches. A scalar is an `i64` value, which gets a
    register when the program is emitted.

    ```mlir
    program.method @double {
      %n = program.symbol "n" from 1 to 8
      %x = program.input "x"(%n) : <?x4xf32, bounds [8]>
      %y = program.output "y"(%n) : <?x4xf32, bounds [8]>
      program.kernel "add" ins(%x, %x : ...) outs(%y : ...)
      program.return
    }
    ```

    This is not `memref`, `arith` and `cf`, because it should say no more than
    the file can. Left out on purpose: allocation at run time, strides, calls
    between methods, and scalar arithmetic that wraps.
  }];
  let dependentDialects = ["::mlir::precast::graph::GraphDialect"];
  let discardableAttrs = (ins
    // On a method, or the function that will become one: where its ops went.
    "::mlir::precast::program::ReportAttr":$report
  );
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Program_Buffer : TypeDef<Program_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "buffer";
  let description = [{
    Dense row-major memory, with a bound for each extent that is not constant.

    ```mlir
    !program.buffer<1x1000xf32>
    !program.buffer<?x4xf32, bounds [8]>
    ```
  }];
  let parameters = (ins "RankedTensorType":$tensor,
                        ArrayRefParameter<"int64_t">:$bounds);
  let builders = [
    TypeBuilderWithInferredContext<(ins "RankedTensorType":$tensor), [{
      return $_get(tensor.getContext(), tensor, ArrayRef<int64_t>());
    }]>,
  ];
  let extraClassDeclaration = [{
    /// The tensor with every extent at its bound.
    RankedTensorType getCapacity() const;
    int64_t getByteSize() const;
  }];
  let genVerifyDecl = 1;
  let hasCustomAssemblyFormat = 1;
}

class Program_Attr<string name, string attrMnemonic>
    : AttrDef<Program_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` params `>`";
}

def Program_PartitionAttr : Program_Attr<"Partition", "partition"> {
  let summary = "A backend, and how many ops it took in one partition";
  let parameters = (ins "StringAttr":$backend, "unsigned":$opCount);
}

def Program_FallbackAttr : Program_Attr<"Fallback", "fallback"> {
  let summary = "An op that a backend declined, and why";
  let parameters = (ins "StringAttr":$source, "StringAttr":$op,
                        "StringAttr":$backend, "StringAttr":$reason);
}

def Program_ReportAttr : Program_Attr<"Report", "report"> {
  let summary = "The partitions of a method, in order, and its fallbacks";
  let parameters = (ins OptionalArrayRefParameter<"PartitionAttr">:$partitions,
                        OptionalArrayRefParameter<"FallbackAttr">:$fallbacks);
  let assemblyFormat = [{
    `<` (`partitions` `[` $partitions^ `]`)?
        (` ` `fallbacks` `[` $fallbacks^ `]`)? `>`
  }];
}

let cppNamespace = Program_Dialect.cppNamespace in {
  // The values are those of the program file.
  def Program_Operator : I32EnumAttr<"Operator", "scalar operator", [
    I32EnumAttrCase<"Add", 2, "add">,
    I32EnumAttrCase<"Sub", 3, "sub">,
    I32EnumAttrCase<"Mul", 4, "mul">,
    I32EnumAttrCase<"FloorDiv", 5, "floor_div">,
    I32EnumAttrCase<"FloorMod", 6, "floor_mod">,
    I32EnumAttrCase<"Min", 7, "min">,
    I32EnumAttrCase<"Max", 8, "max">,
    I32EnumAttrCase<"Equal", 9, "equal">,
    I32EnumAttrCase<"NotEqual", 10, "not_equal">,
    I32EnumAttrCase<"Less", 11, "less">,
    I32EnumAttrCase<"LessEqual", 12, "less_equal">,
  ]>;

  def Program_ScalarKind : I32EnumAttr<"ScalarKind", "kind of scalar port", [
    I32EnumAttrCase<"Int", 0, "int">,
    I32EnumAttrCase<"Float", 1, "float">,
    I32EnumAttrCase<"Bool", 2, "bool">,
  ]>;
}

class Program_Op<string mnemonic, list<Trait> traits = []>
    : Op<Program_Dialect, mnemonic, traits>;

class Program_MethodBodyOp<string mnemonic, list<Trait> traits = []>
    : Program_Op<mnemonic, !listconcat([HasParent<"MethodOp">], traits)>;

#endif // PRECAST_DIALECTS_PROGRAM_PROGRAMBASE_TD
