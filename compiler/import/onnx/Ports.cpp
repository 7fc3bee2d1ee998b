#include "compiler/import/onnx/Ports.h"

#include "compiler/import/Dimensions.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/GraphImporter.h"
#include "compiler/import/onnx/Types.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/InterleavedRange.h"

namespace mlir::precast::onnx {

static InFlightDiagnostic
emitErrorAbout(StringRef role, const ValueInfoProto &info, Location loc) {
  return emitError(loc) << role << " \"" << Twine(info.name) << "\": ";
}

/// A dimension with neither extent nor symbol goes by "INPUT:AXIS".
static graph::Extents bindShape(const ValueInfoProto &input,
                                DimensionBinder &binder) {
  graph::Extents shape;
  for (auto [axis, dimension] : llvm::enumerate(*input.shape)) {
    if (dimension.extent >= 0)
      shape.push_back(dimension.extent);
    else if (!dimension.symbol.empty())
      shape.push_back(binder.bind(std::string(dimension.symbol)));
    else
      shape.push_back(binder.bind((input.name + (":" + Twine(axis))).str()));
  }
  return shape;
}

/// Any other dimension may be called "INPUT:AXIS" too. Where that agrees with
/// the model, this restates it by the symbol, if any.
static ImportOptions restateAxes(ArrayRef<const ValueInfoProto *> inputs,
                                 ImportOptions options) {
  for (const ValueInfoProto *input : inputs) {
    if (!input->shape)
      continue;
    for (auto [axis, dimension] : llvm::enumerate(*input->shape)) {
      std::string place = (input->name + (":" + Twine(axis))).str();
      auto given = options.dims.find(place);
      if (given == options.dims.end())
        continue;
      DimRange extent = dimension.extent;
      if (dimension.extent < 0 && !dimension.symbol.empty() &&
          dimension.symbol != place)
        extent = options.dims
                     .try_emplace(std::string(dimension.symbol), given->second)
                     .first->second;
      if (extent == given->second)
        options.dims.erase(given);
    }
  }
  return options;
}

/// `--dim` may bound a result whose size depends on data. It goes by its own
/// name, or by a symbol of its declared shape, which this restates.
static void allowLimits(const GraphProto &graph, ImportOptions &options,
                        DimensionBinder &binder) {
  for (const NodeProto &node : graph.nodes) {
    if (node.outputs.empty() ||
        llvm::none_of(getSelectionConverters(), [&](const Converter &row) {
          return row.opType == StringRef(node.opType);
        }))
      continue;
    std::string name(node.outputs.front());
    binder.allow(name);
    for (const ValueInfoProto &output : graph.outputs)
      for (const DimensionProto &dimension :
           output.shape.value_or(std::vector<DimensionProto>()))
        if (auto given = options.dims.find(std::string(dimension.symbol));
            output.name == name && given != options.dims.end() &&
            !binder.knows(given->first)) {
          binder.allow(given->first);
          options.dims.try_emplace(name, given->second);
        }
  }
}

FailureOr<SmallVector<Type>> importInputTypes(const GraphProto &graph,
                                              ImportOptions &options,
                                              Location loc) {
  SmallVector<const ValueInfoProto *> inputs = getArguments(graph);
  options = restateAxes(inputs, options);
  DimensionBinder binder(options);
  SmallVector<graph::Extents> shapes;
  for (const ValueInfoProto *input : inputs) {
    if (input->name.empty())
      return emitError(loc) << "the model has an input with no name";
    if (input->hasNonTensorType)
      return emitErrorAbout("input", *input, loc)
             << "only dense tensors are supported";
    if (!input->shape)
      return emitErrorAbout("input", *input, loc) << "no shape is declared";
    shapes.push_back(bindShape(*input, binder));
  }
  allowLimits(graph, options, binder);
  if (failed(binder.verify(loc)))
    return failure();

  SmallVector<Type> types;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const ValueInfoProto &input = *inputs[index];
    RankedTensorType bounds = importTensorType(
        input.dataType, graph::getBounds(shapes[index]), loc.getContext(),
        [&] { return emitErrorAbout("input", input, loc); });
    if (!bounds)
      return failure();
    types.push_back(
        graph::getTensorType(shapes[index], bounds.getElementType()));
  }
  return types;
}

/// Symbols match any extent, since exporters reuse them loosely on outputs.
static LogicalResult verifyOutputType(const ValueInfoProto &output,
                                      RankedTensorType type, Location loc) {
  auto emitOutputError = [&] { return emitErrorAbout("output", output, loc); };
  auto contradict = [&](const Twine &declared) -> LogicalResult {
    return emitOutputError() << "declared " << declared << ", but computed as "
                             << describeType(type);
  };
  if (output.hasNonTensorType)
    return contradict("as other than a dense tensor");
  if (output.dataType != 0) {
    Type declared =
        importElementType(output.dataType, loc.getContext(), emitOutputError);
    if (!declared)
      return failure();
    if (declared != type.getElementType())
      return contradict("as " + describeElementType(declared));
  }
  auto matches = [](const DimensionProto &dimension,
                    const graph::Extent &extent) {
    return dimension.extent < 0 || extent.varies() ||
           dimension.extent == extent;
  };
  if (!output.shape ||
      llvm::equal(*output.shape, graph::getExtents(type), matches))
    return success();
  SmallVector<std::string> extents;
  for (const DimensionProto &dimension : *output.shape)
    extents.push_back(dimension.extent < 0 ? "?"
                                           : std::to_string(dimension.extent));
  return contradict("with shape " + llvm::interleaved_array(extents).str());
}

LogicalResult verifyOutputs(ArrayRef<ValueInfoProto> outputs,
                            ValueRange results, Location loc) {
  if (outputs.empty())
    return emitError(loc) << "the model has no outputs";
  llvm::StringSet<> names;
  for (auto [output, result] : llvm::zip_equal(outputs, results)) {
    if (!names.insert(output.name).second)
      return emitErrorAbout("output", output, loc) << "listed twice";
    if (failed(verifyOutputType(output, graph::getTensorType(result), loc)))
      return failure();
  }
  return success();
}

} // namespace mlir::precast::onnx
