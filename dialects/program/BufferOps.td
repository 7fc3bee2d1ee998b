#ifndef PRECAST_DIALECTS_PROGRAM_BUFFEROPS_TD
#define PRECAST_DIALECTS_PROGRAM_BUFFEROPS_TD

include "dialects/program/ProgramBase.td"

// Declares a buffer. Its last operands are the extents that are not constant.
class Program_BufferOp<string mnemonic, string prefix, list<Trait> traits = []>
    : Program_MethodBodyOp<mnemonic, !listconcat(traits, [
        PredOpTrait<"there is an operand for each extent that is not constant",
                    CPred<"getExtents().size() == "
                          "getType().getBounds().size()">>])> {
  dag extents = (ins Variadic<I64>:$extents);
  let results = (outs Program_Buffer:$result);
  let assemblyFormat =
      prefix # " (`(` $extents^ `)`)? attr-dict `:` type($result)";
}

def Program_InputOp : Program_BufferOp<"input", "$name"> {
  let summary = "The caller's memory, read only; its extents are symbols";
  let description = [{
    With a `pixel_format`, such as "bgra", it holds a camera's frames.
  }];
  let arguments = !con((ins StrAttr:$name, OptionalAttr<StrAttr>:$pixel_format),
                       extents);
  let hasVerifier = 1;
}

def Program_OutputOp : Program_BufferOp<"output", "$name"> {
  let summary = "The caller's memory, which the method fills";
  let arguments = !con((ins StrAttr:$name), extents);
  let hasVerifier = 1;
}

def Program_AllocOp : Program_BufferOp<"alloc", "(`at` $offset^)?"> {
  let summary = "Memory in the arena, at an offset once that is planned";
  let arguments = !con((ins OptionalAttr<I64Attr>:$offset), extents);
  let results = (outs Res<Program_Buffer, "", [MemAlloc]>:$result);
  let hasVerifier = 1;
}

def Program_GetStateOp
    : Program_BufferOp<"get_state", "$state (`at` $offset^)?",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>, Pure]> {
  let summary = "The memory of a `program.state`, from a byte offset";
  let arguments = !con((ins FlatSymbolRefAttr:$state,
                            DefaultValuedAttr<I64Attr, "0">:$offset), extents);
}

def Program_ViewOp : Program_BufferOp<"view", "", [Pure]> {
  let summary = "Another buffer's memory, from a byte offset, as another type";
  let arguments = !con((ins Program_Buffer:$base,
                            DefaultValuedAttr<I64Attr, "0">:$offset), extents);
  let assemblyFormat = [{
    $base (`at` $offset^)? (`(` $extents^ `)`)? attr-dict `:` type($base) `to`
    type($result)
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Program_ConstantOp : Program_MethodBodyOp<"constant", [Pure]> {
  let summary = "A tensor in the weights file";
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs Program_Buffer:$result);
  let assemblyFormat = "`(` $value `)` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

#endif // PRECAST_DIALECTS_PROGRAM_BUFFEROPS_TD
