#include "compiler/import/torch/Weights.h"

#include "compiler/import/torch/Strides.h"

namespace mlir::precast::torch {

FailureOr<Weights> Weights::open(const Archive &archive,
                                 ErrorEmitter emitError) {
  static constexpr StringLiteral kTables[] = {
      "data/weights/model_weights_config.json",
      "data/constants/model_constants_config.json"};
  Weights weights(archive);
  for (StringRef name : kTables) {
    FailureOr<llvm::json::Value> table = archive.readJson(name, emitError);
    if (failed(table))
      return failure();
    weights.stores.push_back({name.rsplit('/').first, std::move(*table)});
  }
  return weights;
}

Value Weights::load(StringRef name, const Symbols &symbols,
                    OpBuilder &opBuilder) {
  graph::Builder builder(opBuilder,
                         NameLoc::get(opBuilder.getStringAttr(name)));
  auto complain = [&] {
    return emitError(opBuilder.getUnknownLoc())
           << "the tensor \"" << name << "\": ";
  };
  auto store = llvm::find_if(stores, [&](const Store &each) {
    return static_cast<bool>(Json(&each.table)["config"][name]);
  });
  Json entry =
      store == stores.end() ? Json() : Json(&store->table)["config"][name];
  if (entry["use_pickle"].getInt() == 1) {
    complain() << "it is pickled, as a tensor subclass is; call "
                  "run_decompositions() before saving, which unwraps it";
    return nullptr;
  }
  Json metadata = entry["tensor_meta"];
  auto shape = symbols.evaluateAtMax(metadata["sizes"]);
  auto strides = symbols.evaluateAtMax(metadata["strides"]);
  if (entry["use_pickle"].getInt() != 0 || !shape || !strides) {
    complain() << "the archive does not describe it";
    return nullptr;
  }
  Type type = importScalarType(metadata["dtype"], builder.getLoc());
  FailureOr<StringRef> bytes = archive->read(
      (store->folder + "/" + entry["path_name"].getString()).str(), complain);
  if (!type || failed(bytes))
    return nullptr;

  TypedAttr &storage = storages[{bytes->data(), type}];
  int64_t width = graph::getElementBytes(type), count = bytes->size() / width;
  if (!storage)
    storage =
        archive->getFile().getConstant(RankedTensorType::get(count, type),
                                       bytes->take_front(count * width), name);
  return buildStridedView(
      builder, builder.constant(storage),
      {*shape, *strides,
       symbols.evaluate(metadata["storage_offset"]).value_or(0).getMax()});
}

} // namespace mlir::precast::torch
