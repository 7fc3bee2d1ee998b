#include "compiler/plan/Passes.h"
#include "compiler/plan/ScalarPorts.h"
#include "compiler/plan/StateMemory.h"
#include "compiler/plan/VariantChoice.h"
#include "compiler/plan/Variants.h"
#include "dialects/graph/Reports.h"

namespace mlir::precast {

#define GEN_PASS_DEF_CONVERTTOPROGRAMPASS
#include "compiler/plan/Passes.h.inc"

using namespace program;

static constexpr StringLiteral kScalarKey =
    graph::GraphDialect::kScalarAttrName;

namespace {
/// Builds one method: its ports, and between them each of its variants.
class MethodBuilder {
public:
  MethodBuilder(const graph::MethodVariants &method, const StateMemory &states)
      : method(method), states(states), lead(method.getLead()), builder(lead),
        body(builder), choice(method, builder) {}

  LogicalResult build() {
    auto op = MethodOp::create(builder, lead.getLoc(), method.name);
    op->setDiscardableAttrs(mergeReports(method));
    builder.createBlock(&op.getBody());

    for (unsigned index : llvm::seq(lead.getNumArguments()))
      inputs.push_back(declareInput(index));
    if (failed(choice.choose()))
      return failure();
    // The order of outputs is that of their declarations, so all wait or none.
    outputsWait =
        !llvm::all_of(llvm::seq(lead.getNumResults()), [&](unsigned index) {
          return choice.knowsShape(getResults(index));
        });
    for (unsigned index : llvm::seq(lead.getNumResults()))
      outputs.push_back(declareOutput(index));
    if (failed(convertVariants()))
      return failure();
    if (outputsWait)
      copyOutputs();
    size_t position = 0;
    for (auto [index, output] : llvm::enumerate(outputs)) {
      if (output && lead.getResultAttr(index, kScalarKey))
        buildScalarOutput(builder, output, getOutputName(index), position);
      position += output != nullptr;
    }
    ReturnOp::create(builder, lead.getLoc());
    return success();
  }

private:
  StringAttr getOutputName(size_t index) {
    return builder.getStringAttr(graph::getOutputName(lead, index));
  }

  template <typename Getter>
  auto collect(Getter get) const {
    return llvm::map_to_vector(method.functions, get);
  }

  /// Null for a state, and for a scalar that nothing reads.
  Value declareInput(unsigned index) {
    if (graph::isStateArgument(lead, index))
      return nullptr;
    SmallVector<Value> arguments = collect(
        [&](func::FuncOp each) -> Value { return each.getArgument(index); });
    StringAttr name = builder.getStringAttr(graph::getInputName(lead, index));
    if (lead.getArgAttr(index, kScalarKey))
      return declareScalarInput(index, arguments, name);
    auto [type, extents] = choice.addInput(arguments, name);
    return InputOp::create(
        builder, arguments.back().getLoc(), type, name,
        lead.getArgAttrOfType<StringAttr>(index, graph::kPixelFormatAttrName),
        extents);
  }

  Value declareScalarInput(unsigned index, ArrayRef<Value> arguments,
                           StringAttr name) {
    Value argument = arguments.back(), buffer;
    if (llvm::any_of(arguments, [](Value each) { return !each.use_empty(); }))
      buffer = body.createAlloc(argument.getLoc(),
                                BodyBuilder::getBufferType(argument));
    SmallVector<Attribute> scalars = collect(
        [&](func::FuncOp each) { return each.getArgAttr(index, kScalarKey); });
    if (llvm::all_equal(scalars)) {
      buildScalarInput(builder, argument, name, scalars.front(), buffer);
      return buffer;
    }
    SmallVector<int64_t> values =
        llvm::map_to_vector(scalars, [](Attribute fixed) {
          return cast<IntegerAttr>(fixed).getInt();
        });
    Attribute range = builder.getDenseI64ArrayAttr(
        {*llvm::min_element(values), *llvm::max_element(values)});
    choice.addScalarInput(
        buildScalarInput(builder, argument, name, range, buffer), values, name);
    return buffer;
  }

  /// One for each variant.
  SmallVector<Value> getResults(unsigned index) const {
    return collect([&](func::FuncOp each) {
      return each.front().getTerminator()->getOperand(index);
    });
  }

  bool givesTensor(unsigned index) {
    return !graph::isStateResult(lead, index) &&
           !lead.getResultAttr(index, kScalarKey);
  }

  /// Null for a state. A scalar waits in the arena until the method ends.
  Value declareOutput(unsigned index) {
    if (graph::isStateResult(lead, index))
      return nullptr;
    SmallVector<Value> values = getResults(index);
    Location loc = values.back().getLoc();
    if (outputsWait || !givesTensor(index)) {
      BufferType type = VariantChoice::describe(values, [](auto &, size_t) {
                          return Value();
                        }).type;
      return body.createAlloc(loc, BufferType::get(type.getCapacity()));
    }
    auto [type, extents] = choice.addOutput(values);
    return OutputOp::create(builder, loc, type, getOutputName(index), extents);
  }

  /// What a variant hands to `copyOutputs`.
  SmallVector<Value> getOutputExtents(size_t variant) {
    SmallVector<Value> extents;
    for (unsigned index : llvm::seq(lead.getNumResults()))
      if (outputsWait && givesTensor(index))
        extents.append(VariantChoice::describe(
                           getResults(index),
                           [&](const VariantChoice::Column &values, size_t) {
                             return body.getRegisters().get(values[variant]);
                           })
                           .extents);
    return extents;
  }

  void copyOutputs() {
    Block *block = builder.getInsertionBlock();
    for (unsigned index : llvm::seq(lead.getNumResults())) {
      if (!givesTensor(index))
        continue;
      Location loc = outputs[index].getLoc();
      auto [type, extents] =
          VariantChoice::describe(getResults(index), [&](auto &, size_t) {
            return block->addArgument(builder.getI64Type(), loc);
          });
      Value filled =
          ViewOp::create(builder, loc, type, outputs[index], 0, extents);
      body.createCopy(
          loc, filled,
          OutputOp::create(builder, loc, type, getOutputName(index), extents));
    }
  }

  LogicalResult convertVariants() {
    size_t last = method.functions.size() - 1;
    if (last == 0 && !outputsWait)
      return convert(0);
    Location loc = builder.getUnknownLoc();
    auto [done] = body.addBlocks<1>();
    for (size_t variant = 0; variant <= last; ++variant) {
      Block *next = done;
      if (variant < last) {
        auto [chosen, others] = body.addBlocks<2>();
        body.branch(loc, choice.isChosen(variant), chosen, others);
        next = others;
      }
      if (failed(convert(variant)))
        return failure();
      body.jump(loc, done, next, getOutputExtents(variant));
    }
    return success();
  }

  LogicalResult convert(size_t variant) {
    func::FuncOp function = method.functions[variant];
    body.getRegisters() = choice.getRegisters(variant);
    for (auto [argument, input] : llvm::zip(function.getArguments(), inputs))
      body.setBuffer(argument,
                     input ? body.createView(input, argument) : nullptr);
    states.enter(function, body);
    StateMemory::updateInPlace(function, body);
    if (failed(body.convertBlock(function.front(), outputs)))
      return failure();
    StateMemory::leave(function, body);
    return success();
  }

  const graph::MethodVariants &method;
  const StateMemory &states;
  func::FuncOp lead;
  OpBuilder builder;
  BodyBuilder body;
  VariantChoice choice;
  /// For each argument and each result.
  SmallVector<Value> inputs, outputs;
  /// Whether they are in the arena until the data has told their shapes.
  bool outputsWait = false;
};
} // namespace

static LogicalResult verifyFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() ||
      !llvm::all_of(function.getArgumentTypes(), graph::isValidTensor) ||
      !llvm::all_of(function.getResultTypes(), graph::isValidTensor))
    return function.emitError("expected one block, over bounded tensors");
  return verifyScalarPorts(function);
}

static bool hasAlternative(Operation *op) {
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion())
    if (isa<graph::AlternativesOp>(region->getParentOp()) &&
        region->getRegionNumber() == 0)
      return true;
  return false;
}

/// A session can do without a delegate if each call of it has an alternative.
static void markOptionalDelegates(ModuleOp module) {
  llvm::StringMap<bool> isOptional;
  module.walk([&](graph::DispatchOp op) {
    isOptional.try_emplace(op.getDelegate(), true).first->second &=
        hasAlternative(op);
  });
  for (DelegateOp delegate : module.getOps<DelegateOp>())
    if (isOptional.lookup(delegate.getSymName()))
      delegate.setIsOptional(true);
}

static LogicalResult convertToProgram(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(verifyFunction(function)))
      return failure();
  markOptionalDelegates(module);
  FailureOr<StateMemory> states = StateMemory::declare(module);
  if (failed(states))
    return failure();
  for (const graph::MethodVariants &method : graph::getMethods(module)) {
    if (failed(verifyVariants(method)) ||
        failed(MethodBuilder(method, *states).build()))
      return failure();
    for (func::FuncOp function : method.functions)
      function.erase();
  }
  return success();
}

namespace {
struct ConvertToProgramPass
    : impl::ConvertToProgramPassBase<ConvertToProgramPass> {
  void runOnOperation() override {
    if (failed(convertToProgram(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
