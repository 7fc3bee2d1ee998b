#include "compiler/quantize/NodeNames.h"

#include "compiler/quantize/Layer.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

using namespace graph;

NodeNames::NodeNames(ModuleOp module) {
  for (auto method : module.getOps<func::FuncOp>()) {
    llvm::append_range(order, method.getArguments());
    method.walk([&](KernelOp op) { order.push_back(op->getResult(0)); });
  }
  // The plain name goes to the op that does the node's work.
  auto getRank = [](Value value) {
    Operation *op = value.getDefiningOp();
    return !op || hasWeights(op) || isTableLookup(op) ? 0
           : op->hasTrait<KeepsEncoding>()            ? 2
                                                      : 1;
  };
  for (int rank : {0, 1, 2})
    for (Value value : order)
      if (getRank(value) == rank)
        add(value);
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

void NodeNames::add(Value value) {
  Operation *op = value.getDefiningOp();
  StringRef source = getSourceName(value),
            kind = op ? op->getName().stripDialect() : "input";
  std::string name =
      llvm::json::isUTF8(source) ? source.str() : llvm::json::fixUTF8(source);
  if (name.empty())
    name = kind;
  else if (values.contains(name))
    name += (":" + kind).str();
  for (std::string stem = name; values.contains(name);)
    name = stem + "#" + std::to_string(++repeats[stem] + 1);
  names[value] = values.try_emplace(name, value).first->getKey();
}

/// Not llvm::GlobPattern, since brackets and backslashes are common in names.
static bool matchesStars(StringRef pattern, StringRef name) {
  SmallVector<StringRef> pieces;
  pattern.split(pieces, '*');
  if (pieces.size() == 1)
    return pattern == name;
  if (!name.consume_front(pieces.front()) || !name.consume_back(pieces.back()))
    return false;
  return llvm::all_of(ArrayRef(pieces).drop_front().drop_back(),
                      [&](StringRef piece) {
                        size_t place = name.find(piece);
                        name = name.substr(place).substr(piece.size());
                        return place != StringRef::npos;
                      });
}

bool NodeNames::matches(StringRef pattern, Operation *op) const {
  if (Value named = find(pattern); named && named.getDefiningOp())
    return named.getDefiningOp() == op;
  return matchesStars(pattern, get(op)) ||
         llvm::any_of(getSourceNames(op->getLoc()), [&](StringRef name) {
           return matchesStars(pattern, name);
         });
}

} // namespace mlir::precast
