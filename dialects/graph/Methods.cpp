#include "dialects/graph/Methods.h"

#include "dialects/graph/GraphOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast::graph {

static constexpr StringLiteral kMethodKey = "method", kDimsKey = "dims";

SmallVector<MethodVariants> getMethods(ModuleOp module) {
  llvm::MapVector<StringAttr, MethodVariants> methods;
  for (auto function : module.getOps<func::FuncOp>()) {
    auto variant = function->getAttrOfType<DictionaryAttr>(kVariantAttrName);
    StringAttr name = variant ? variant.getAs<StringAttr>(kMethodKey)
                              : function.getSymNameAttr();
    methods[name].name = name;
    methods[name].functions.push_back(function);
  }
  return llvm::to_vector(llvm::make_second_range(methods));
}

std::string getInputName(func::FuncOp function, unsigned index) {
  auto name =
      function.getArgAttrOfType<StringAttr>(index, GraphDialect::kNameAttrName);
  return name ? name.str() : "input" + std::to_string(index);
}

std::string getOutputName(func::FuncOp function, unsigned index) {
  auto name = function.getResultAttrOfType<StringAttr>(
      index, GraphDialect::kNameAttrName);
  return name ? name.str() : "output" + std::to_string(index);
}

void setVariant(func::FuncOp function, StringRef method, DictionaryAttr dims) {
  Builder builder(function);
  function->setDiscardableAttr(
      kVariantAttrName,
      builder.getDictionaryAttr(
          {{kMethodKey, builder.getStringAttr(method)}, {kDimsKey, dims}}));
}

bool isVariantAttr(Attribute attribute) {
  auto variant = dyn_cast<DictionaryAttr>(attribute);
  auto dims = variant ? variant.getAs<DictionaryAttr>(kDimsKey) : nullptr;
  return dims && variant.getAs<StringAttr>(kMethodKey) &&
         llvm::all_of(dims, [](NamedAttribute dim) {
           if (auto range = dyn_cast<DenseI64ArrayAttr>(dim.getValue()))
             return range.size() == 2;
           auto extent = dyn_cast<IntegerAttr>(dim.getValue());
           return extent && extent.getType().isSignlessInteger(64);
         });
}

DictionaryAttr getVariantDims(func::FuncOp function) {
  auto variant = function->getAttrOfType<DictionaryAttr>(kVariantAttrName);
  return variant ? variant.getAs<DictionaryAttr>(kDimsKey)
                 : DictionaryAttr::get(function.getContext());
}

std::pair<int64_t, int64_t> getDimRange(Attribute dim) {
  if (auto range = dyn_cast<DenseI64ArrayAttr>(dim))
    return {range[0], range[1]};
  return {cast<IntegerAttr>(dim).getInt(), cast<IntegerAttr>(dim).getInt()};
}

std::string formatDims(DictionaryAttr dims) {
  SmallVector<std::string> parts;
  for (NamedAttribute dim : dims) {
    auto [low, high] = getDimRange(dim.getValue());
    parts.push_back(dim.getName().str() + "=" + std::to_string(low) +
                    (low == high ? "" : ".." + std::to_string(high)));
  }
  return llvm::join(parts, ", ");
}

} // namespace mlir::precast::graph
