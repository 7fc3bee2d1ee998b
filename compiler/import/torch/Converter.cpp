#include "compiler/import/torch/Converter.h"

#include "compiler/import/UnsupportedOps.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast::torch {

StringRef getOpName(Json node) {
  StringRef target = node["target"].getString();
  if (!target.consume_front("torch.ops."))
    return target;
  StringRef op = target.count('.') > 1 ? target.rsplit('.').first : target;
  op.consume_front("aten.");
  return op;
}

bool isInPlace(StringRef op) {
  return op.ends_with("__") ? op.starts_with("__i")
                            : op.ends_with("_") && !op.contains('.');
}

const Converter *findConverter(StringRef op) {
  static const llvm::StringMap<const Converter *> converters = [] {
    llvm::StringMap<const Converter *> all;
    for (ArrayRef<Converter> family :
         {getActivationConverters(), getControlConverters(),
          getCreationConverters(), getElementwiseConverters(),
          getIndexingConverters(), getViewConverters(),
          getNormalizationConverters(), getProductConverters(),
          getQuantizedConverters(), getRearrangementConverters(),
          getRecurrentConverters(), getReductionConverters(),
          getResamplingConverters(), getScalarConverters(),
          getSelectionConverters(), getSpatialConverters()})
      for (const Converter &converter : family)
        for (StringRef name : llvm::split(converter.ops, ' '))
          all[name] = &converter;
    return all;
  }();
  if (const Converter *converter = converters.lookup(op))
    return converter;
  // Each view has a twin that copies, as `permute` has `permute_copy`.
  if (op.consume_back("_copy")) {
    const Converter *view = converters.lookup(op);
    return view && view->aliasing != Aliasing::None ? view : nullptr;
  }
  return op.consume_back("_") ? converters.lookup(op) : nullptr;
}

static void findUnsupported(ArrayRef<Json> nodes, UnsupportedOps &unsupported) {
  for (Json node : nodes) {
    if (!findConverter(getOpName(node)))
      unsupported.add(node["target"].getString().str(),
                      node["name"].getString());
    for (Json input : node["inputs"].getItems())
      findUnsupported(input["arg"]["as_graph"]["graph"]["nodes"].getItems(),
                      unsupported);
  }
}

LogicalResult checkSupport(ArrayRef<Json> nodes, Location loc) {
  UnsupportedOps unsupported;
  findUnsupported(nodes, unsupported);
  return unsupported.report(loc);
}

} // namespace mlir::precast::torch
