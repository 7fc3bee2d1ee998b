#include "compiler/import/onnx/Cut.h"

#include "mlir/IR/Diagnostics.h"
#include "runtime/extensions/Spelling.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast::onnx {

/// A subgraph may use any tensor around it.
static void addUses(const NodeProto &node, llvm::StringSet<> &needed) {
  for (StringRef name : node.inputs)
    if (!name.empty())
      needed.insert(name);
  for (const AttributeProto &attribute : node.attributes) {
    if (!attribute.graph)
      continue;
    for (const NodeProto &inner : attribute.graph->nodes)
      addUses(inner, needed);
    for (const ValueInfoProto &output : attribute.graph->outputs)
      needed.insert(output.name);
  }
}

LogicalResult cutGraph(GraphProto &graph, ArrayRef<std::string> outputs,
                       Location loc) {
  llvm::StringSet<> needed;
  graph.outputs.clear();
  for (const std::string &name : outputs) {
    if (llvm::none_of(graph.nodes, [&](const NodeProto &node) {
          return llvm::is_contained(node.outputs, name);
        })) {
      ::precast::runtime::Suggestion suggestion(name);
      for (const NodeProto &node : graph.nodes)
        for (std::string_view output : node.outputs)
          suggestion.consider(output);
      return emitError(loc) << "--output: no node computes a tensor named \""
                            << name << '"' << suggestion.str();
    }
    if (needed.insert(name).second)
      graph.outputs.emplace_back().name = name;
  }

  std::vector<NodeProto> kept;
  for (NodeProto &node : llvm::reverse(graph.nodes))
    if (llvm::any_of(node.outputs,
                     [&](StringRef name) { return needed.contains(name); })) {
      addUses(node, needed);
      kept.push_back(std::move(node));
    }
  std::reverse(kept.begin(), kept.end());
  graph.nodes = std::move(kept);
  llvm::erase_if(graph.inputs, [&](const ValueInfoProto &input) {
    return !needed.contains(input.name);
  });
  return success();
}

} // namespace mlir::precast::onnx
