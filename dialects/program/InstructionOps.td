#ifndef PRECAST_DIALECTS_PROGRAM_INSTRUCTIONOPS_TD
#define PRECAST_DIALECTS_PROGRAM_INSTRUCTIONOPS_TD

include "dialects/program/ProgramBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

// A call reads buffers and scalars, and writes buffers and scalars. Its first
// output may share the memory of one of the inputs that are listed as
// `reusable`, and of no other.
class Program_CallingOp<string mnemonic, string callee, list<Trait> traits = []>
    : Program_MethodBodyOp<mnemonic,
                           !listconcat([AttrSizedOperandSegments], traits)> {
  dag callArguments = (ins
    Arg<Variadic<Program_Buffer>, "", [MemRead]>:$inputs,
    Arg<Variadic<Program_Buffer>, "", [MemWrite]>:$outputs,
    Variadic<I64>:$reads);
  dag reuse = (ins DefaultValuedOptionalAttr<DenseI32ArrayAttr, "{}">:$reusable);
  let results = (outs Variadic<I64>:$writes);
  let assemblyFormat = callee # [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`outs` `(` $outputs^ `:` type($outputs) `)`)?
    (`reads` `(` $reads^ `)`)? attr-dict (`->` type($writes)^)?
  }];
  let hasVerifier = 1;
}

def Program_KernelOp : Program_CallingOp<"kernel", "$name"> {
  let summary = "Calls a portable kernel";
  let arguments = !con((ins StrAttr:$name), callArguments,
                       (ins DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$ints,
                            DefaultValuedAttr<DenseF32ArrayAttr, "{}">:$floats),
                       reuse);
}

def Program_CallOp : Program_CallingOp<"call", "$delegate `[` $entry `]`",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls an entry point of a delegate";
  let arguments = !con((ins FlatSymbolRefAttr:$delegate, I32Attr:$entry),
                       callArguments, reuse);
}

def Program_ScalarOp : Program_MethodBodyOp<"scalar", [ConstantLike, Pure]> {
  let summary = "A constant scalar";
  let arguments = (ins I64Attr:$value);
  let results = (outs I64:$result);
  let assemblyFormat = "$value attr-dict";
  let hasFolder = 1;
}

def Program_SymbolOp : Program_MethodBodyOp<"symbol"> {
  let summary = "An extent that the caller chooses by the shapes of the inputs";
  let description = [{
    If the method checks that it has one of a few `values`, they are listed for
    reports.
  }];
  let arguments = (ins StrAttr:$name, I64Attr:$min, I64Attr:$max,
                       OptionalAttr<DenseI64ArrayAttr>:$values);
  let results = (outs I64:$result);
  let assemblyFormat = "$name `from` $min `to` $max attr-dict";
  let hasVerifier = 1;
}

def Program_ScalarInputOp : Program_MethodBodyOp<"scalar_input"> {
  let summary = "A scalar from the caller; a float comes as a double's bits";
  let description = [{
    It may be `fixed` at one value, given as a register's bits, and then the
    caller may leave it out. An int may instead have a `range`.
  }];
  let arguments = (ins StrAttr:$name, Program_ScalarKind:$kind,
                       OptionalAttr<I64Attr>:$fixed,
                       OptionalAttr<DenseI64ArrayAttr>:$range);
  let results = (outs I64:$result);
  let assemblyFormat = "$name $kind attr-dict";
  let hasVerifier = 1;
}

def Program_ScalarOutputOp : Program_MethodBodyOp<"scalar_output"> {
  let summary = "Gives a scalar to the caller";
  let description = [{
    It can be declared only once its value is computed, so a `position` moves it
    forward among the outputs.
  }];
  let arguments = (ins StrAttr:$name, Program_ScalarKind:$kind, I64:$value,
                       OptionalAttr<I64Attr>:$position);
  let assemblyFormat = "$name $kind $value attr-dict";
}

// Not Pure: it can fail, so it may be dropped if unused but not speculated.
def Program_ComputeOp : Program_MethodBodyOp<"compute", [NoMemoryEffect]> {
  let summary = "Scalar arithmetic; overflow or division by zero fails the run";
  let description = [{
    ```mlir
    %next = program.compute add %i, %one
    %more = program.compute less %next, %n
    ```
  }];
  let arguments = (ins Program_Operator:$kind, I64:$lhs, I64:$rhs);
  let results = (outs I64:$result);
  let assemblyFormat = "$kind $lhs `,` $rhs attr-dict";
  let hasFolder = 1;
}

def Program_IsAvailableOp : Program_MethodBodyOp<"is_available",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>, Pure]> {
  let summary = "1 if the session could load a delegate, and else 0";
  let arguments = (ins FlatSymbolRefAttr:$delegate);
  let results = (outs I64:$result);
  let assemblyFormat = "$delegate attr-dict";
}

def Program_CheckOp : Program_MethodBodyOp<"check"> {
  let summary = "Fails the run with a message if the condition is zero";
  let arguments = (ins I64:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict";
  let hasCanonicalizeMethod = 1;
}

def Program_JumpOp : Program_MethodBodyOp<"jump",
    [DeclareOpInterfaceMethods<BranchOpInterface>, Pure, Terminator]> {
  let summary = "Goes to a block, giving it scalars";
  let arguments = (ins Variadic<I64>:$values);
  let successors = (successor AnySuccessor:$target);
  let assemblyFormat = "$target (`(` $values^ `)`)? attr-dict";
}

def Program_BranchOp : Program_MethodBodyOp<"branch",
    [AttrSizedOperandSegments, DeclareOpInterfaceMethods<BranchOpInterface>,
     Pure, Terminator]> {
  let summary = "Goes to the first block unless the condition is zero";
  let arguments = (ins I64:$condition, Variadic<I64>:$trueValues,
                       Variadic<I64>:$falseValues);
  let successors = (successor AnySuccessor:$trueTarget,
                              AnySuccessor:$falseTarget);
  let assemblyFormat = [{
    $condition `,` $trueTarget (`(` $trueValues^ `)`)? `,`
    $falseTarget (`(` $falseValues^ `)`)? attr-dict
  }];
  let hasCanonicalizeMethod = 1;
}

def Program_ReturnOp : Program_MethodBodyOp<"return", [Pure, Terminator]> {
  let summary = "Ends the method";
  let assemblyFormat = "attr-dict";
}

#endif // PRECAST_DIALECTS_PROGRAM_INSTRUCTIONOPS_TD
