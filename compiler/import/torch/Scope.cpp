#include "compiler/import/torch/Scope.h"

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast::torch {

Scope::Scope(Json graph, Symbols &symbols)
    : tensorValues(graph["tensor_values"]), intValues(graph["sym_int_values"]),
      symbols(symbols) {
  for (Json node : graph["nodes"].getItems()) {
    usedNames.insert_range(getOperandNames(node));
    for (Json result : getResults(node))
      producers[getValueName(result)] = node;
  }
  for (Json output : graph["outputs"].getItems())
    usedNames.insert(getValueName(output));
}

std::optional<Layout> Scope::getLayout(StringRef name) const {
  Json metadata = getMetadata(name);
  auto shape = symbols.evaluateAtMax(metadata["sizes"]);
  auto strides = symbols.evaluateAtMax(metadata["strides"]);
  MaybeExtent offset = symbols.evaluate(metadata["storage_offset"]);
  if (!shape || !strides || !offset)
    return std::nullopt;
  return Layout{*shape, *strides, offset->evaluateAtMax()};
}

void Scope::define(StringRef name, Value value, bool isWritable) {
  tensors[name] = {value, memories.size(), 0, /*isWhole=*/true};
  memories.push_back({name, value, isWritable});
}

void Scope::defineView(StringRef name, Value value, StringRef base) {
  auto found = tensors.find(base);
  if (found == tensors.end())
    return define(name, value);
  size_t memory = found->second.memory;
  tensors[name] = {value, memory, memories[memory].version, /*isWhole=*/false};
}

/// Such a view needs no strides, which would be for one size only.
bool Scope::isVaryingReshape(const Memory &memory, StringRef view) const {
  std::optional<Layout> whole = getLayout(memory.owner), part = getLayout(view);
  Value viewed = tensors.lookup(view).value;
  return whole && part && whole->walksLike(*part) && memory.contents &&
         viewed && graph::varies(viewed) &&
         getExtents(viewed).getProduct() ==
             getExtents(memory.contents).getProduct();
}

Value Scope::accessView(const Memory &memory, StringRef view, Value update,
                        graph::Builder &builder) const {
  std::optional<Layout> whole = getLayout(memory.owner), part = getLayout(view);
  if (!whole || !part ||
      part->strides.size() !=
          graph::getShape(tensors.lookup(view).value).size()) {
    emitError(builder.getLoc())
        << "the view \"" << view
        << "\" is changed in place, and its strides are not "
           "known; call run_decompositions() before saving";
    return nullptr;
  }
  auto access = [&](const auto &place) {
    return update ? writeView(builder, memory.contents, *whole, place, update)
                  : readView(builder, memory.contents, *whole, place);
  };
  VaryingView place{getExtents(tensors.lookup(view).value),
                    *symbols.evaluateAll(getMetadata(view)["strides"]),
                    getStorageOffset(view)};
  bool varies = graph::varies(memory.contents) || place.shape.varies() ||
                place.strides.varies() || place.offset.varies();
  return varies ? access(place) : access(*part);
}

LogicalResult Scope::defineMutation(StringRef name, Value value,
                                    StringRef target, graph::Builder &builder) {
  auto found = tensors.find(target);
  if (found == tensors.end() || !memories[found->second.memory].isWritable)
    return emitError(builder.getLoc())
           << "it changes an input in place, which is not supported; keep the "
              "tensor in a buffer, or return its new value";
  Tensor tensor = found->second;
  Memory &memory = memories[tensor.memory];
  if (!value || !tensor.value || !memory.contents ||
      value.getType() != tensor.value.getType())
    return emitError(builder.getLoc())
           << "it would change the shape or the type of \"" << target << '"';
  if (tensor.isWhole) {
    memory.contents = value;
  } else if (isVaryingReshape(memory, target)) {
    memory.contents = builder.reshape(value, getExtents(memory.contents));
  } else {
    memory.contents = accessView(memory, target, value, builder);
  }
  tensor.value = value;
  tensor.version = ++memory.version;
  tensors[target] = tensor;
  tensors[name] = tensor;
  return success(memory.contents != nullptr);
}

Value Scope::lookup(StringRef name, graph::Builder &builder) const {
  auto found = tensors.find(name);
  if (found == tensors.end() || !found->second.value) {
    emitError(builder.getLoc())
        << "the tensor \"" << name
        << "\" is undefined, or is a result that is not supported";
    return nullptr;
  }
  const Tensor &tensor = found->second;
  const Memory &memory = memories[tensor.memory];
  if (tensor.version == memory.version)
    return tensor.value;
  if (tensor.isWhole)
    return memory.contents;
  if (isVaryingReshape(memory, name))
    return builder.reshape(memory.contents, getExtents(tensor.value));
  return accessView(memory, name, /*update=*/nullptr, builder);
}

Value Scope::resolve(Json argument, graph::Builder &builder) const {
  if (StringRef name = getValueName(argument); !name.empty())
    return lookup(name, builder);
  if (argument.getTag().starts_with("as_sym_"))
    argument = argument.getPayload();
  OpBuilder &types = builder.getOpBuilder();
  if (std::optional<double> real = argument["as_float"].getNumber())
    return buildFilled(builder, *real, {}, types.getF64Type());
  if (MaybeInt truth = argument["as_bool"].getInt())
    return buildFilled(builder, *truth != 0, {}, types.getI1Type());
  if (MaybeInt integer =
          (argument["as_int"] ? argument["as_int"] : argument).getInt())
    return buildIndex(builder, *integer);
  emitError(builder.getLoc())
      << "expected a tensor or a number, found \"" << argument.getTag() << '"';
  return nullptr;
}

} // namespace mlir::precast::torch
