#include "compiler/compare/Report.h"

#include "compiler/compare/Compare.h"
#include "compiler/support/Diagnostics.h"
#include "compiler/support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast {

namespace json = llvm::json;

static json::Object describeOutput(const OutputError &output) {
  return json::Object{{"name", toJsonText(output.name)},
                      {"sqnr_db", toJsonNumber(output.sqnr)},
                      {"cosine", output.cosine},
                      {"top1", output.top1}};
}

static json::Object describeSums(const ErrorSums &sums) {
  return json::Object{{"sqnr_db", toJsonNumber(sums.getSqnr())},
                      {"cosine", sums.getCosine()}};
}

static json::Array describeNodes(ArrayRef<std::string> nodes) {
  return json::Array(llvm::map_range(nodes, toJsonText));
}

json::Object describeComparison(std::string_view method, size_t samples,
                                ArrayRef<OutputError> outputs,
                                ArrayRef<LayerError> layers) {
  json::Array outputList, layerList;
  for (const OutputError &output : outputs) {
    json::Array parts;
    for (const OutputError &part : output.parts) {
      json::Object description = describeOutput(part);
      description["source"] = toJsonText(part.source);
      parts.push_back(std::move(description));
    }
    json::Object whole = describeOutput(output);
    whole["parts"] = std::move(parts);
    outputList.push_back(std::move(whole));
  }
  for (const LayerError &layer : layers)
    layerList.push_back(
        json::Object{{"nodes", describeNodes(layer.nodes)},
                     {"includes", describeNodes(layer.includes)},
                     {"instruction", layer.position},
                     {"own", describeSums(layer.own)},
                     {"accumulated", describeSums(layer.accumulated)}});
  return json::Object{{"method", toJsonText(method)},
                      {"samples", samples},
                      {"outputs", std::move(outputList)},
                      {"layers", std::move(layerList)}};
}

static std::string formatFigures(const json::Object &figures) {
  std::string sqnr =
      figures.getString("sqnr_db") == "Infinity" ? "exact" : "-inf";
  if (std::optional<double> number = figures.getNumber("sqnr_db"))
    sqnr = llvm::formatv("{0:F1}", *number);
  return llvm::formatv("{0,7}  {1,8:F5}", sqnr, *figures.getNumber("cosine"));
}

static void printOutput(const json::Object &output, raw_ostream &stream) {
  std::string top1 = "-";
  if (std::optional<double> share = output.getNumber("top1"))
    top1 = llvm::formatv("{0:F1}%", *share * 100);
  stream << llvm::formatv("{0}  {1,6}  {2}\n", formatFigures(output), top1,
                          makePrintable(*output.getString("name")));
}

/// A partition may have hundreds.
static std::string formatNodes(const json::Array &nodes) {
  constexpr size_t kMaxNodesInRow = 4;
  auto names = llvm::map_to_vector(nodes, [](const json::Value &node) {
    return makePrintable(*node.getAsString());
  });
  if (names.size() <= kMaxNodesInRow)
    return llvm::join(names, ", ");
  return llvm::formatv("{0}, {1} more, {2}", names.front(), names.size() - 2,
                       names.back());
}

void printComparison(const json::Object &report, raw_ostream &stream) {
  stream << "SQNR dB    cosine   top-1  output, over " << *report.get("samples")
         << " sample(s)\n";
  for (const json::Value &output : *report.getArray("outputs")) {
    printOutput(*output.getAsObject(), stream);
    for (const json::Value &part : *output.getAsObject()->getArray("parts"))
      printOutput(*part.getAsObject(), stream);
  }
  if (report.getArray("layers")->empty())
    return;
  stream << "\n    own error         accumulated\n"
         << "SQNR dB    cosine  SQNR dB    cosine  layer, worst first\n";
  for (const json::Value &value : *report.getArray("layers")) {
    const json::Object &layer = *value.getAsObject();
    stream << formatFigures(*layer.getObject("own")) << "  "
           << formatFigures(*layer.getObject("accumulated")) << "  "
           << formatNodes(*layer.getArray("nodes"));
    if (const json::Array &includes = *layer.getArray("includes");
        !includes.empty())
      stream << " (with " << formatNodes(includes) << ')';
    stream << '\n';
  }
}

} // namespace mlir::precast
