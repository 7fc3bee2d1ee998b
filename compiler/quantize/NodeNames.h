#ifndef PRECAST_COMPILER_QUANTIZE_NODENAMES_H
#define PRECAST_COMPILER_QUANTIZE_NODENAMES_H

#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Methods.h"

namespace mlir::precast {

/// A unique name for each input and each op's result, which is the same
/// whenever that model is compiled. It is the source node's name, with the kind
/// of op and a count added where one node has become several ops. Among several
/// methods it starts with "METHOD/". The variants of a method share names.
class NodeNames {
public:
  explicit NodeNames(ModuleOp module);

  /// Empty for a value that has none.
  StringRef get(Value value) const { return names.lookup(value); }
  StringRef get(Operation *op) const { return get(op->getResult(0)); }
  /// Null if nothing has that name. The greatest variant comes first.
  Value find(StringRef name) const { return values.lookup(name); }
  /// Those that `find` gives, in the order of the module.
  ArrayRef<Value> getValues() const { return order; }

  /// What all the names of a method start with.
  std::string getPrefix(StringRef method) const {
    return hasPrefixes ? (method + "/").str() : "";
  }

  /// Whether `pattern` is the name of `op`. If it is no op's name: whether it
  /// matches that name or a source node's, as a glob.
  bool matches(StringRef pattern, Operation *op) const;

private:
  void add(func::FuncOp function, StringRef prefix);

  bool hasPrefixes = false;
  SmallVector<Value> order;
  DenseMap<Value, StringRef> names;
  llvm::StringMap<Value> values;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_NODENAMES_H
