#include "compiler/emit/MethodWriter.h"

#include "compiler/emit/InstructionWriter.h"
#include "compiler/plan/Lifetimes.h"
#include "dialects/graph/Reports.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast {

using namespace program;
using flatbuffers::Offset;

static constexpr int32_t kConstantExtent = -1;

static schema::ValueKind toSchema(ScalarKind kind) {
  switch (kind) {
  case ScalarKind::Int:
    return schema::ValueKind::Int;
  case ScalarKind::Float:
    return schema::ValueKind::Float;
  case ScalarKind::Bool:
    return schema::ValueKind::Bool;
  }
  llvm_unreachable("unknown kind of scalar");
}

/// The ops that declare buffers, with views after all that they could refer to.
static SmallVector<Operation *> collectBuffers(MethodOp method) {
  SmallVector<Operation *> buffers, views;
  for (Operation &op : method.getBody().getOps())
    if (op.getNumResults() == 1 && isa<BufferType>(op.getResult(0).getType()))
      (isa<ViewOp>(op) ? views : buffers).push_back(&op);
  llvm::append_range(buffers, views);
  return buffers;
}

namespace {
/// Where a tensor's memory is: the fields of schema::Tensor after its type.
struct Placement {
  schema::Storage storage;
  uint64_t offset = 0;
  uint32_t base = 0;
  std::pair<uint32_t, uint32_t> uses = {};
};

class MethodWriter {
public:
  MethodWriter(MethodOp method, EmissionContext &context)
      : method(method), context(context), builder(context.builder),
        buffers(collectBuffers(method)), code(method, context, tensorIndices),
        lifetimes(computeLifetimes(method)) {
    for (auto [index, op] : llvm::enumerate(buffers))
      tensorIndices[op->getResult(0)] = index;
  }

  FailureOr<Offset<schema::Method>> write() {
    InstructionWriter::Instructions instructions = code.write();
    std::vector<Offset<schema::Tensor>> tensors;
    for (Operation *op : buffers) {
      FailureOr<Placement> placement = place(op);
      if (failed(placement))
        return failure();
      tensors.push_back(writeTensor(op, *placement));
    }
    writePorts();
    writeReport();
    std::vector<Offset<schema::Equalization>> equalizations =
        writeEqualizations();
    auto multiplies =
        method->getAttrOfType<DenseI64ArrayAttr>(graph::kMultipliesAttrName);
    return schema::CreateMethodDirect(
        builder, method.getSymName().str().c_str(), &inputs, &outputs, &tensors,
        code.getRegisterCount(), &symbols, &instructions, arenaBytes,
        &partitions, &fallbacks,
        equalizations.empty() ? nullptr : &equalizations,
        multiplies ? multiplies[0] : 0, multiplies ? multiplies[1] : 0);
  }

private:
  FailureOr<Placement> placeInArena(AllocOp alloc) {
    if (!alloc.getOffset())
      return alloc.emitOpError("has no offset; memory must be planned first");
    uint64_t offset = *alloc.getOffset();
    arenaBytes =
        std::max<uint64_t>(arenaBytes, offset + alloc.getType().getByteSize());
    Lifetime lifetime = lifetimes.lookup(alloc);
    return Placement{schema::Storage::Arena, offset, 0,
                     code.getInstructions(lifetime.first, lifetime.last)};
  }

  Placement placeView(ViewOp view) {
    Placement placement{schema::Storage::View};
    placement.base = tensorIndices.at(getOwner(view));
    for (; view; view = view.getBase().getDefiningOp<ViewOp>())
      placement.offset += view.getOffset();
    return placement;
  }

  FailureOr<Placement> placeInWeights(ConstantOp constant) {
    FailureOr<uint64_t> offset =
        context.weights.add(constant.getValue(), constant.getLoc());
    if (failed(offset))
      return failure();
    return Placement{schema::Storage::Constant, *offset};
  }

  FailureOr<Placement> place(Operation *op) {
    return TypeSwitch<Operation *, FailureOr<Placement>>(op)
        .Case([](InputOp) { return Placement{schema::Storage::Input}; })
        .Case([](OutputOp) { return Placement{schema::Storage::Output}; })
        .Case([&](AllocOp alloc) { return placeInArena(alloc); })
        .Case([&](ViewOp view) { return placeView(view); })
        .Case([&](ConstantOp constant) { return placeInWeights(constant); })
        .Case([&](GetStateOp state) {
          return Placement{schema::Storage::State, state.getOffset(),
                           context.states.at(state.getStateAttr().getAttr())};
        });
  }

  Offset<schema::Quantization> writeEncoding(Type elementType) {
    graph::Encoding encoding = graph::Encoding::get(elementType);
    if (encoding.scales.empty())
      return 0;
    size_t count = encoding.scales.size();
    auto scales = builder.CreateVector(encoding.scales.data(), count);
    auto zeroPoints = builder.CreateVector(encoding.zeroPoints.data(), count);
    return schema::CreateQuantization(builder, scales, zeroPoints,
                                      encoding.axis);
  }

  Offset<schema::Tensor> writeTensor(Operation *op,
                                     const Placement &placement) {
    auto type = cast<BufferType>(op->getResult(0).getType());
    auto variable =
        op->getOperands().take_back(type.getBounds().size()).begin();
    std::vector<schema::Extent> extents;
    for (auto [axis, bound] : llvm::enumerate(type.getCapacity().getShape()))
      extents.emplace_back(bound, type.getTensor().isDynamicDim(axis)
                                      ? code.getRegister(*variable++)
                                      : kConstantExtent);

    Type elementType = type.getTensor().getElementType();
    return schema::CreateTensorDirect(
        builder,
        static_cast<schema::ElementType>(*graph::getRuntimeType(elementType)),
        &extents, writeEncoding(elementType), placement.storage,
        placement.offset, placement.base, placement.uses.first,
        placement.uses.second);
  }

  void writeScalarInput(ScalarInputOp input) {
    auto name = context.addString(input.getName());
    uint32_t reg = code.getRegister(input.getResult());
    flatbuffers::Optional<int64_t> fixed;
    if (IntegerAttr bits = input.getFixedAttr())
      fixed = bits.getInt();
    inputs.push_back(schema::CreatePort(builder, name,
                                        toSchema(input.getKind()), reg, fixed));
    if (std::optional<ArrayRef<int64_t>> range = input.getRange())
      symbols.push_back(schema::CreateSymbol(builder, name, reg, range->front(),
                                             range->back()));
  }

  void writeTensorInput(InputOp input) {
    auto name = context.addString(input.getName());
    std::optional<StringRef> format = input.getPixelFormat();
    inputs.push_back(schema::CreatePort(
        builder, name, schema::ValueKind::Tensor,
        tensorIndices.at(input.getResult()), /*fixed=*/std::nullopt,
        format ? context.addString(*format) : 0));
  }

  void writeSymbol(SymbolOp symbol) {
    auto name = context.addString(symbol.getName());
    std::optional<ArrayRef<int64_t>> values = symbol.getValues();
    symbols.push_back(schema::CreateSymbol(
        builder, name, code.getRegister(symbol.getResult()), symbol.getMin(),
        symbol.getMax(),
        values ? builder.CreateVector(values->data(), values->size()) : 0));
  }

  void writePorts() {
    auto port = [&](StringRef name, schema::ValueKind kind, uint32_t index) {
      return schema::CreatePort(builder, context.addString(name), kind, index);
    };
    for (Operation &op : method.getBody().getOps())
      TypeSwitch<Operation *>(&op)
          .Case([&](InputOp input) { writeTensorInput(input); })
          .Case([&](OutputOp output) {
            outputs.push_back(port(output.getName(), schema::ValueKind::Tensor,
                                   tensorIndices.at(output.getResult())));
          })
          .Case([&](ScalarInputOp input) { writeScalarInput(input); })
          .Case([&](ScalarOutputOp output) {
            size_t position = std::min<uint64_t>(
                output.getPosition().value_or(UINT64_MAX), outputs.size());
            outputs.insert(outputs.begin() + position,
                           port(output.getName(), toSchema(output.getKind()),
                                code.getRegister(output)));
          })
          .Case([&](SymbolOp symbol) { writeSymbol(symbol); });
  }

  void writeReport() {
    ReportAttr report =
        ProgramDialect::ReportAttrHelper(method.getContext()).getAttr(method);
    if (!report)
      return;
    for (PartitionAttr partition : report.getPartitions())
      partitions.push_back(schema::CreatePartition(
          builder, context.addString(partition.getBackend()),
          partition.getOpCount()));
    for (FallbackAttr fallback : report.getFallbacks()) {
      auto source = context.addString(fallback.getSource());
      auto op = context.addString(fallback.getOp());
      auto backend = context.addString(fallback.getBackend());
      auto reason = context.addString(fallback.getReason());
      fallbacks.push_back(
          schema::CreateFallback(builder, source, op, backend, reason));
    }
  }

  std::vector<Offset<schema::Equalization>> writeEqualizations() {
    std::vector<Offset<schema::Equalization>> tables;
    auto list =
        graph::parseEqualized(method->getAttr(graph::kEqualizedAttrName));
    if (!list)
      return tables;
    for (const graph::Equalization &each : *list) {
      std::vector<Offset<flatbuffers::String>> nodes;
      for (StringRef node : each.nodes)
        nodes.push_back(context.addString(node));
      std::vector<float> factors = each.factors.vec();
      tables.push_back(
          schema::CreateEqualizationDirect(builder, &nodes, &factors));
    }
    return tables;
  }

  MethodOp method;
  EmissionContext &context;
  flatbuffers::FlatBufferBuilder &builder;
  SmallVector<Operation *> buffers;
  DenseMap<Value, uint32_t> tensorIndices;
  InstructionWriter code;
  llvm::MapVector<AllocOp, Lifetime> lifetimes;

  uint64_t arenaBytes = 0;
  std::vector<Offset<schema::Port>> inputs, outputs;
  std::vector<Offset<schema::Symbol>> symbols;
  std::vector<Offset<schema::Partition>> partitions;
  std::vector<Offset<schema::Fallback>> fallbacks;
};
} // namespace

FailureOr<Offset<schema::Method>> writeMethod(MethodOp method,
                                              EmissionContext &context) {
  return MethodWriter(method, context).write();
}

} // namespace mlir::precast
