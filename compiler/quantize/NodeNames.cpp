#include "compiler/quantize/NodeNames.h"

#include "compiler/quantize/Layer.h"
#include "compiler/support/Glob.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

using namespace graph;

NodeNames::NodeNames(ModuleOp module) {
  SmallVector<MethodVariants> methods = getMethods(module);
  hasPrefixes = methods.size() > 1;
  for (const MethodVariants &method : methods)
    for (func::FuncOp function : llvm::reverse(method.functions))
      add(function, getPrefix(method.name));
}

static StringRef getSourceName(Value value) {
  if (auto input = dyn_cast<BlockArgument>(value)) {
    auto name = cast<func::FuncOp>(input.getOwner()->getParentOp())
                    .getArgAttrOfType<StringAttr>(input.getArgNumber(),
                                                  GraphDialect::kNameAttrName);
    return name ? name.getValue() : "";
  }
  SmallVector<StringRef> names = getSourceNames(value.getLoc());
  return names.empty() ? "" : names.front();
}

/// `taken` has the names so far, and how often each has been repeated.
static std::string chooseName(Value value, llvm::StringMap<int64_t> &taken) {
  Operation *op = value.getDefiningOp();
  StringRef source = getSourceName(value),
            kind = op ? op->getName().stripDialect() : "input";
  std::string name =
      llvm::json::isUTF8(source) ? source.str() : llvm::json::fixUTF8(source);
  if (name.empty())
    name = kind;
  else if (taken.contains(name))
    name += (":" + kind).str();
  for (std::string stem = name; taken.contains(name);)
    name = stem + "#" + std::to_string(++taken[stem] + 1);
  taken[name] = 0;
  return name;
}

/// The plain name goes to the op that does the node's work.
static int getRank(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || hasWeights(op) || isTableLookup(op))
    return 0;
  return op->hasTrait<KeepsEncoding>() ? 2 : 1;
}

void NodeNames::add(func::FuncOp function, StringRef prefix) {
  auto own = llvm::to_vector_of<Value>(function.getArguments());
  function.walk([&](KernelOp op) { own.push_back(op->getResult(0)); });
  llvm::StringMap<int64_t> taken;
  for (int rank : {0, 1, 2})
    for (Value value : own)
      if (getRank(value) == rank)
        names[value] =
            values.try_emplace(prefix.str() + chooseName(value, taken), value)
                .first->getKey();
  llvm::copy_if(own, std::back_inserter(order),
                [&](Value value) { return find(get(value)) == value; });
}

bool NodeNames::matches(StringRef pattern, Operation *op) const {
  if (Value named = find(pattern); named && named.getDefiningOp())
    return get(op) == pattern;
  return matchesGlob(pattern, get(op)) ||
         llvm::any_of(getSourceNames(op->getLoc()), [&](StringRef name) {
           return matchesGlob(pattern, name);
         });
}

} // namespace mlir::precast
