#ifndef PRECAST_DIALECTS_PROGRAM_PROGRAMOPS_TD
#define PRECAST_DIALECTS_PROGRAM_PROGRAMOPS_TD

include "dialects/program/BufferOps.td"
include "dialects/program/InstructionOps.td"

def Program_MethodOp : Program_Op<"method",
    [HasParent<"ModuleOp">, IsolatedFromAbove, NoRegionArguments, Symbol]> {
  let summary = "An entry point, whose inputs and outputs are in order of "
                "declaration";
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "$sym_name attr-dict-with-keyword $body";
  let hasRegionVerifier = 1;
}

def Program_DelegateOp : Program_Op<"delegate",
    [HasParent<"ModuleOp">, Symbol]> {
  let summary = "Bytes that only the runtime half of a backend understands";
  let description = [{
    With a `code_alignment` they hold machine code, which can run where it lies
    if the blob is aligned to that.

    The blob is part of the program, and any `data` goes to the weights file. A
    session starts without a delegate that `is_optional` if it cannot be loaded.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrAttr:$backend,
                       TypedAttrInterface:$blob,
                       OptionalAttr<ConfinedAttr<I64Attr,
                           [IntPowerOf2, IntMaxValue<65536>]>>:$code_alignment,
                       OptionalAttr<TypedAttrInterface>:$data,
                       UnitAttr:$is_optional);
  let builders = [OpBuilder<(ins "StringRef":$name, "StringRef":$backend,
                                 "ArrayRef<uint8_t>":$blob,
                                 CArg<"ArrayRef<uint8_t>", "{}">:$data)>];
  let assemblyFormat = "$sym_name $backend attr-dict $blob";
  let hasVerifier = 1;
}

def Program_StateOp : Program_Op<"state", [HasParent<"ModuleOp">, Symbol]> {
  let summary = "Memory that starts as zeros, outlives calls, and is shared by "
                "all methods";
  let description = [{
    It has a `source_name` if its own was taken by a method or a delegate.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<Program_Buffer>:$type,
                       OptionalAttr<StrAttr>:$source_name);
  let assemblyFormat = "$sym_name attr-dict `:` $type";
}

#endif // PRECAST_DIALECTS_PROGRAM_PROGRAMOPS_TD
