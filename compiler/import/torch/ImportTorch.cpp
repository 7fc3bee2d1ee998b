#include "compiler/import/torch/ImportTorch.h"

#include "compiler/import/Dimensions.h"
#include "compiler/import/torch/Archive.h"
#include "compiler/import/torch/NodeImporter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast::torch {

/// A minor version only adds to the schema.
static constexpr int64_t kSchemaMajorVersion = 8;
static constexpr StringLiteral kModelEntry = "models/model.json";

namespace {
/// A folder of raw storages, and the table of the tensors that lie in them.
struct Store {
  StringRef folder;
  llvm::json::Value table;
};

class ProgramImporter {
public:
  ProgramImporter(const Archive &archive, Json program, ArrayRef<Store> stores,
                  const ImportOptions &options, ModuleOp module)
      : archive(archive), program(program),
        graph(program["graph_module"]["graph"]),
        signature(program["graph_module"]["signature"]), stores(stores),
        binder(options), builder(OpBuilder::atBlockEnd(module.getBody())),
        loc(builder.getUnknownLoc()),
        function(func::FuncOp::create(builder, loc, "forward",
                                      builder.getFunctionType({}, {}))) {
    builder.setInsertionPointToStart(function.addEntryBlock());
  }

  LogicalResult run() {
    for (Json spec : signature["input_specs"].getItems())
      if (failed(importInput(spec.getTag(), spec.getPayload())))
        return failure();
    if (failed(binder.verify(loc)) || failed(checkRanges()) ||
        failed(importNodes(graph, scope, builder)))
      return failure();
    return importOutputs();
  }

private:
  DictionaryAttr namePort(const Twine &name) {
    return builder.getDictionaryAttr(builder.getNamedAttr(
        graph::GraphDialect::kNameAttrName, builder.getStringAttr(name)));
  }

  LogicalResult importInput(StringRef kind, Json spec) {
    // The exporter has written its value into the nodes.
    if (kind == "constant_input")
      return success();
    if (kind == "user_input" && spec["arg"]["as_tensor"])
      return importArgument(spec["arg"]["as_tensor"]["name"].getString());
    if (!llvm::is_contained({"parameter", "buffer", "tensor_constant"}, kind))
      return emitError(loc) << "an input of kind \"" << kind
                            << "\" that is not a tensor is not supported";
    Value value = loadTensor(spec[(kind + "_name").str()].getString());
    scope.define(spec["arg"]["name"].getString(), value, /*isWritable=*/false);
    return success(value != nullptr);
  }

  LogicalResult importArgument(StringRef name) {
    Json metadata = graph["tensor_values"][name];
    graph::Shape shape;
    for (Json size : metadata["sizes"].getItems()) {
      StringRef symbol = size["as_expr"]["expr_str"].getString();
      if (std::optional<int64_t> extent = size["as_int"].getInt()) {
        shape.push_back(*extent);
      } else if (symbol.consume_front("Symbol('")) {
        symbol = symbol.split('\'').first;
        shape.push_back(binder.bind(symbol.str()));
        symbols.emplace_back(symbol, shape.back());
      } else {
        return emitError(loc)
               << "input \"" << name
               << "\" has a derived extent, which is not supported";
      }
    }
    Type type = importScalarType(metadata["dtype"], loc);
    if (!type)
      return failure();
    // An extent that was left open is reported with the others.
    if (ShapedType::isDynamicShape(shape))
      return success();
    if (!graph::isValidShape(shape))
      return emitError(loc) << "input \"" << name << "\" cannot have the shape "
                            << graph::formatShape(shape);
    unsigned index = function.getNumArguments();
    if (failed(function.insertArgument(
            index, RankedTensorType::get(shape, type), namePort(name), loc)))
      return failure();
    scope.define(name, function.getArgument(index), /*isWritable=*/false);
    return success();
  }

  /// The exporter followed only the paths that these extents can take.
  LogicalResult checkRanges() {
    for (auto [symbol, extent] : symbols) {
      Json range = program["range_constraints"][symbol];
      int64_t min = range["min_val"].getInt().value_or(0);
      int64_t max = range["max_val"].getInt().value_or(INT64_MAX);
      // It records 2 for a size that it assumed not to be 0 or 1.
      if ((min > 2 && extent < min) || extent > max)
        return emitError(loc) << symbol << " was exported for " << min << " to "
                              << max << ", not " << extent;
    }
    return success();
  }

  Value loadTensor(StringRef name) {
    graph::Builder constants(builder,
                             NameLoc::get(builder.getStringAttr(name)));
    auto complain = [&] {
      return emitError(loc) << "the tensor \"" << name << "\": ";
    };
    const Store *store = llvm::find_if(stores, [&](const Store &each) {
      return static_cast<bool>(Json(&each.table)["config"][name]);
    });
    Json entry =
        store == stores.end() ? Json() : Json(&store->table)["config"][name];
    Json metadata = entry["tensor_meta"];
    auto shape = getConstantInts(metadata["sizes"]);
    auto strides = getConstantInts(metadata["strides"]);
    if (entry["use_pickle"].getInt() != 0 || !shape || !strides) {
      complain() << "it is missing, or is pickled, as a tensor subclass is";
      return nullptr;
    }
    Type type = importScalarType(metadata["dtype"], constants.getLoc());
    std::string path = (store->folder + entry["path_name"].getString()).str();
    FailureOr<StringRef> bytes = archive.read(path, complain);
    if (!type || failed(bytes))
      return nullptr;

    // Tied weights have one storage.
    TypedAttr &storage = storages[{bytes->data(), type}];
    int64_t count = bytes->size() / graph::getElementBytes(type);
    if (!storage)
      storage = archive.getFile().getConstant(
          RankedTensorType::get(count, type),
          bytes->take_front(count * graph::getElementBytes(type)), name);
    return buildStridedView(
        constants, constants.constant(storage), *shape, *strides,
        metadata["storage_offset"]["as_int"].getInt().value_or(0));
  }

  LogicalResult importOutputs() {
    SmallVector<Value> results;
    SmallVector<DictionaryAttr> ports;
    llvm::StringSet<> names;
    for (Json spec : signature["output_specs"].getItems()) {
      Json argument = spec["user_output"]["arg"];
      if (argument["as_none"])
        continue;
      if (!argument["as_tensor"])
        return emitError(loc) << "an output of kind \"" << spec.getTag()
                              << "\" is not supported; a model must give "
                                 "tensors and keep no state";
      StringRef name = argument["as_tensor"]["name"].getString();
      results.push_back(scope.lookup(name, loc));
      if (!results.back())
        return failure();
      ports.push_back(names.insert(name).second
                          ? namePort(name)
                          : namePort(name + "." + Twine(ports.size())));
    }
    if (results.empty())
      return emitError(loc) << "the model has no outputs";
    func::ReturnOp::create(builder, loc, results);
    function.setType(builder.getFunctionType(function.getArgumentTypes(),
                                             ValueRange(results).getTypes()));
    function.setAllResultAttrs(ports);
    return success();
  }

  const Archive &archive;
  Json program, graph, signature;
  ArrayRef<Store> stores;
  DimensionBinder binder;
  OpBuilder builder;
  Location loc;
  func::FuncOp function;
  Scope scope;
  SmallVector<std::pair<StringRef, int64_t>> symbols;
  DenseMap<std::pair<const char *, Type>, TypedAttr> storages;
};
} // namespace

static LogicalResult checkKind(const Archive &archive, ErrorEmitter complain) {
  if (archive.contains("data.pkl"))
    return complain() << "this is a checkpoint or TorchScript; save the model "
                         "with torch.export.save";
  if (!archive.contains(kModelEntry))
    return complain() << "this zip file is not from torch.export.save, or is "
                         "from an older PyTorch";
  FailureOr<StringRef> order = archive.read("byteorder", complain);
  if (succeeded(order) && *order != "little")
    return complain() << "its weights are big-endian";
  return order;
}

OwningOpRef<ModuleOp> importTorch(StringRef path, const MappedFile &file,
                                  const ImportOptions &options,
                                  MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  auto complain = [&] { return emitError(loc) << '"' << path << "\": "; };
  FailureOr<Archive> archive = Archive::open(file, complain);
  if (failed(archive) || failed(checkKind(*archive, complain)))
    return nullptr;
  FailureOr<llvm::json::Value> program =
      archive->readJson(kModelEntry, complain);
  if (failed(program))
    return nullptr;
  int64_t version =
      Json(&*program)["schema_version"]["major"].getInt().value_or(0);
  if (version != kSchemaMajorVersion) {
    complain() << "its schema has version " << version << ", but only "
               << kSchemaMajorVersion << " is supported";
    return nullptr;
  }
  auto weights =
      archive->readJson("data/weights/model_weights_config.json", complain);
  auto constants =
      archive->readJson("data/constants/model_constants_config.json", complain);
  if (failed(weights) || failed(constants))
    return nullptr;
  const Store stores[] = {{"data/weights/", std::move(*weights)},
                          {"data/constants/", std::move(*constants)}};

  context->loadDialect<func::FuncDialect, graph::GraphDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  if (failed(
          ProgramImporter(*archive, &*program, stores, options, *module).run()))
    return nullptr;
  return module;
}

} // namespace mlir::precast::torch
