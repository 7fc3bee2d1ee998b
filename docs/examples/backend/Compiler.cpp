// The compiler half, and a `precast` command that has it.

#include "Runtime.h"
#include "Steps.h"
#include "compiler/backends/Backend.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tools/precast/CommandLine.h"

namespace example {

using namespace mlir;
using namespace mlir::precast;

static std::optional<Opcode> getOpcode(Operation *op) {
  if (isa<graph::AddOp>(op))
    return Opcode::Add;
  if (isa<graph::SubOp>(op))
    return Opcode::Sub;
  if (isa<graph::MulOp>(op))
    return Opcode::Mul;
  if (isa<graph::MaxOp>(op))
    return Opcode::Max;
  return std::nullopt;
}

/// Replaces `partition` by a call of a new delegate. Each op's result is an
/// output of that call, so the planner finds memory for all of them.
static void lower(graph::PartitionOp partition, SymbolTable &symbols) {
  llvm::SetVector<Value> inputs;
  getUsedValuesDefinedAbove(partition.getRegion(), inputs);
  DenseMap<Value, uint32_t> slots;
  for (Value input : inputs)
    slots.try_emplace(input, slots.size());

  std::vector<Step> steps;
  SmallVector<Type> types;
  for (Operation &op : partition.getBody()->without_terminator()) {
    steps.push_back({*getOpcode(&op), slots.at(op.getOperand(0)),
                     slots.at(op.getOperand(1))});
    slots.try_emplace(op.getResult(0), slots.size());
    types.push_back(op.getResult(0).getType());
  }

  IRRewriter rewriter(partition.getContext());
  StringAttr name = symbols.insert(program::DelegateOp::create(
      rewriter, partition.getLoc(), kBackendName, kBackendName,
      ArrayRef(reinterpret_cast<const uint8_t *>(steps.data()),
               steps.size() * sizeof(Step))));
  rewriter.setInsertionPoint(partition);
  auto call = graph::DispatchOp::create(
      rewriter, partition.getLoc(), types, name.getValue(), /*entry=*/0,
      inputs.getArrayRef(), /*workspace=*/nullptr, /*reusable=*/nullptr);
  SmallVector<Value> results;
  for (Value value : partition.getBody()->getTerminator()->getOperands())
    results.push_back(call.getResult(slots.at(value) - inputs.size()));
  rewriter.replaceOp(partition, results);
}

namespace {
struct LowerPass : PassWrapper<LowerPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerPass)

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto partition : getPartitions(getOperation(), kBackendName))
      lower(partition, symbols);
  }
};

struct CompilerHalf : Backend {
  std::optional<std::string> whyUnsupported(Operation *op,
                                            Types types) const override {
    if (!getOpcode(op))
      return "it has only add, sub, mul and max";
    Value result = op->getResult(0);
    if (types == Types::ToBeQuantized || !graph::getElementType(result).isF32())
      return "it computes only in float32";
    for (Value operand : op->getOperands())
      if (operand.getType() != result.getType())
        return "it does not broadcast";
    return std::nullopt;
  }

  Speeds getSpeeds() const override {
    Speeds speeds;
    speeds.bytesPerSecond = 40e9;
    speeds.secondsPerCall = callMicroseconds * 1e-6;
    return speeds;
  }

  void buildLoweringPipeline(OpPassManager &passes) const override {
    passes.addPass(std::make_unique<LowerPass>());
  }

  unsigned callMicroseconds = 20;
};
} // namespace

static std::unique_ptr<Backend> create(graph::BackendAttr choice,
                                       Location loc) {
  auto backend = std::make_unique<CompilerHalf>();
  for (NamedAttribute option : NamedAttrList(choice.getOptions()))
    if (option.getName() != "call-us" ||
        choice.getOption("call-us").value_or("").getAsInteger(
            10, backend->callMicroseconds)) {
      emitError(loc) << "the example backend's only option is call-us=N";
      return nullptr;
    }
  return backend;
}

static void addDialects(DialectRegistry &registry) {
  registry.insert<program::ProgramDialect>();
}

} // namespace example

int main(int argc, char **argv) {
  mlir::precast::registerBackend({example::kBackendName, example::create,
                                  example::addDialects,
                                  &example::getRuntimeHalf()});
  return mlir::precast::runCommandLine(argc, argv);
}
