#include "compiler/import/onnx/Support.h"

#include "compiler/import/UnsupportedOps.h"
#include "compiler/import/onnx/Converter.h"

#include <deque>

namespace mlir::precast::onnx {

namespace {
/// Ops that are left out on purpose.
struct Exclusion {
  StringRef reason;
  std::vector<StringRef> opTypes;
};
} // namespace

static ArrayRef<Exclusion> getExclusions() {
  static const Exclusion rows[] = {
      {"strings and text are out of scope",
       {"RegexFullMatch", "StringConcat", "StringNormalizer", "StringSplit",
        "TfIdfVectorizer"}},
      {"image decoding is out of scope", {"ImageDecoder"}},
      {"a program gives the same results on every run",
       {"Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike",
        "RandomUniform", "RandomUniformLike"}},
  };
  return rows;
}

/// The node's op, and why it is not supported if its name does not say.
static std::string describeUnsupported(const NodeProto &node, int64_t opset) {
  StringRef opType = node.opType;
  if (!node.domain.empty())
    return (opType + " (domain " + node.domain + ")").str();
  if (opset < kOldestWholeOpset && findConverter(node, kOldestWholeOpset))
    return (opType + " (its meaning in opset " + Twine(opset) +
            " is not supported; export the model with opset " +
            Twine(kOldestWholeOpset) + " or later)")
        .str();
  if (findConverter(node, kNewestOpset))
    return (opType + " (not in opset " + Twine(opset) + ")").str();
  for (const Exclusion &row : getExclusions())
    if (llvm::is_contained(row.opTypes, opType))
      return (opType + " (" + row.reason + ")").str();
  return opType.str();
}

LogicalResult verifyOpsAreSupported(const GraphProto &graph, int64_t opset,
                                    const FunctionTable &functions,
                                    Location loc) {
  using Visit = std::pair<const GraphProto *, int64_t>;
  std::deque<Visit> pending{{&graph, opset}};
  DenseSet<Visit> called;
  UnsupportedOps unsupported;
  for (; !pending.empty(); pending.pop_front()) {
    auto [current, version] = pending.front();
    for (const NodeProto &node : current->nodes) {
      for (const AttributeProto &attribute : node.attributes)
        if (attribute.graph)
          pending.emplace_back(attribute.graph.get(), version);
      if (const FunctionProto *function = functions.lookup(node)) {
        Visit body{&function->body, getOpset(*function, version)};
        if (called.insert(body).second)
          pending.push_back(body);
      } else if (!findConverter(node, version)) {
        unsupported.add(describeUnsupported(node, version), getNodeName(node));
      }
    }
  }
  return unsupported.report(loc);
}

} // namespace mlir::precast::onnx
