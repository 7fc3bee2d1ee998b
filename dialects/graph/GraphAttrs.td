#ifndef PRECAST_DIALECTS_GRAPH_GRAPHATTRS_TD
#define PRECAST_DIALECTS_GRAPH_GRAPHATTRS_TD

include "dialects/graph/GraphBase.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"

class Graph_Attr<string name, string attrMnemonic, list<Trait> traits = []>
    : AttrDef<Graph_Dialect, name, traits> {
  let mnemonic = attrMnemonic;
}

def Graph_DeferredAttr : Graph_Attr<"Deferred", "deferred",
                                    [TypedAttrInterface]> {
  let summary = "A constant that a portable kernel will compute from others";
  let description = [{
    Folding a weight would copy it, and a context never frees an attribute. So
    large constants fold to this recipe, which is evaluated when their bytes are
    needed and then forgotten. The signature has the encodings, if any; the
    attribute's own type is that of the stored values.

    ```mlir
    #graph.deferred<"transpose" [dense_resource<w> : tensor<64x512xf32>],
        ints = array<i64: 1, 0>, floats = array<f32>,
        (tensor<64x512xf32>) -> tensor<512x64xf32>>
    ```
  }];
  let parameters = (ins "StringAttr":$kernel, "ArrayAttr":$operands,
                        "Attribute":$ints, "Attribute":$floats,
                        "FunctionType":$signature);
  let assemblyFormat = [{
    `<` $kernel $operands `,` `ints` `=` $ints `,` `floats` `=` $floats `,`
    $signature `>`
  }];
  let extraClassDeclaration = [{
    Type getType() const;
    KernelSpec getSpec() const;
  }];
  let genVerifyDecl = 1;
}

def Graph_ExtentsAttr : Graph_Attr<"Extents", "extents"> {
  let summary = "Extents, which may depend on symbols";
  let description = [{
    As a tensor's encoding it has one for each axis. The tensor's own shape then
    holds bounds, so what counts bytes or picks tiles need not know of symbols.
    The bound of an extent that varies is at least 2, so that a 1 always
    broadcasts.

    ```mlir
    tensor<8x16x4xf32, #graph.extents<"n" from 1 to 8, 2 * "n" from 1 to 8, 4>>
    ```
  }];
  let parameters = (ins AttrParameter<"Extents", "", "const Extents &">:$values);
  let hasCustomAssemblyFormat = 1;
}

def Graph_BackendAttr : Graph_Attr<"Backend", "backend"> {
  let summary = "A backend, and the hardware that it compiles for";
  let description = [{
    The options, if any, are strings that only the backend reads.

    ```mlir
    module attributes {graph.backends = [#graph.backend<"qnn", "SM8650">,
                                         #graph.backend<"cpu", "x86-64-v3">]}
    ```
  }];
  let parameters = (ins StringRefParameter<>:$name,
                        StringRefParameter<>:$target,
                        OptionalParameter<"DictionaryAttr">:$options);
  let builders = [AttrBuilder<(ins "StringRef":$name, "StringRef":$target), [{
    return $_get($_ctxt, name, target, DictionaryAttr());
  }]>];
  let assemblyFormat = "`<` $name `,` $target (`,` $options^)? `>`";
  let extraClassDeclaration = [{
    /// Nothing if it was not given.
    std::optional<StringRef> getOption(StringRef key) const;
  }];
}

#endif // PRECAST_DIALECTS_GRAPH_GRAPHATTRS_TD
