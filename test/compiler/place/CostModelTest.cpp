// The cost model, with a delegate whose speeds make the sums easy to follow.

#include "compiler/partition/Passes.h"
#include "compiler/place/Offers.h"
#include "compiler/place/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

#include <ctime>

namespace mlir::precast {
namespace {

using namespace graph;

/// It takes all but sqrt. Its ops take no time, a call takes 100 us, and 1000
/// bytes take 0.1 us to transfer. The CPU reads or writes 8000 bytes in 1 us.
struct Npu : Backend {
  std::optional<std::string> whyUnsupported(Operation *op,
                                            Types) const override {
    if (isa<SqrtOp>(op))
      return "no roots";
    return std::nullopt;
  }
  Speeds getSpeeds() const override {
    return {1e30, 1e30, 1e30, 100e-6, 1e-10};
  }
  void buildLoweringPipeline(OpPassManager &) const override {}
};

/// Builds a method one op at a time, and places it.
class CostModel : public testing::Test {
protected:
  CostModel() {
    registerBackend({"npu",
                     [](BackendAttr, Location) -> std::unique_ptr<Backend> {
                       return std::make_unique<Npu>();
                     },
                     [](DialectRegistry &) {}});
    context.loadDialect<func::FuncDialect, GraphDialect>();
    module = parseSourceString<ModuleOp>(
        R"(module attributes {graph.backends = [#graph.backend<"npu", "">]} {
             func.func @forward() { return }
           })",
        &context);
    method = *module->getOps<func::FuncOp>().begin();
    builder.setInsertionPointToStart(&method.front());
  }

  Value input(ArrayRef<int64_t> shape) {
    std::ignore = method.insertArgument(
        method.getNumArguments(),
        RankedTensorType::get(shape, builder.getF32Type()), {}, loc);
    return method.getArguments().back();
  }

  void output(Value value) {
    method.front().getTerminator()->insertOperands(0, value);
    std::ignore = method.insertResult(0, value.getType(), {});
  }

  template <typename Op>
  Value apply(Value value, Type element = nullptr) {
    RankedTensorType type = getTensorType(value);
    return Op::create(builder, loc, element ? type.clone(element) : type,
                      value);
  }

  Value tanh(Value value) { return apply<TanhOp>(value); }
  Value sqrt(Value value) { return apply<SqrtOp>(value); }
  Value quantize(Value value) {
    return apply<QuantizeOp>(
        value, Encoding{{1}, {0}}.toType(builder.getIntegerType(8, false)));
  }
  Value dequantize(Value value) {
    return apply<DequantizeOp>(value, builder.getF32Type());
  }

  /// Gives what the CPU makes of an island that saves much.
  Value startWithLargeIsland() {
    large = tanh(input({10'000'000}));
    output(sqrt(large));
    return sqrt(large);
  }

  /// `count` elements that are made after the large island.
  Value afterLargeIsland(int64_t count) {
    Value source = startWithLargeIsland();
    Value part = SliceOp::create(
        builder, loc, getTensorType(source).clone(ArrayRef(count)), source,
        ArrayRef<int64_t>(int64_t(0)), ArrayRef<int64_t>(int64_t(1)));
    return sqrt(part);
  }

  void place(const PlacePassOptions &options = {}) {
    PassManager passes(&context);
    passes.addPass(createPlacePass(options));
    ASSERT_TRUE(succeeded(passes.run(*module)));
  }

  static bool isDelegated(Value value) {
    return getPlacement(value.getDefiningOp()) != nullptr;
  }
  static std::string getReason(Value value) {
    StringAttr reason = getDeclineReason(value.getDefiningOp(), "npu");
    return reason ? reason.str() : "";
  }
  void pin(Value value) {
    GraphDialect::PinnedAttrHelper(&context).setAttr(
        value.getDefiningOp(), builder.getStringAttr("npu"));
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OpBuilder builder{&context};
  Location loc = builder.getUnknownLoc();
  OwningOpRef<ModuleOp> module;
  func::FuncOp method;
  Value large;
};

TEST_F(CostModel, WholeMethodStaysHoweverSmall) {
  Value first = quantize(input({4})), other = tanh(input({4}));
  output(dequantize(first));
  output(other);
  place();
  EXPECT_TRUE(isDelegated(first));
  EXPECT_TRUE(isDelegated(other));
}

TEST_F(CostModel, BestIslandStaysThoughItLoses) {
  Value lesser = tanh(input({100})), best = tanh(tanh(sqrt(lesser)));
  output(best);
  place();
  EXPECT_FALSE(isDelegated(lesser));
  EXPECT_TRUE(isDelegated(best));
}

// 8 bytes an element take 1 ns on the CPU, and 0.8 ns to transfer. So 500,000
// elements pay for the call.
TEST_F(CostModel, IslandThatDoesNotPayForItsCallGoes) {
  Value island = tanh(afterLargeIsland(400'000));
  output(island);
  place();
  EXPECT_TRUE(isDelegated(large));
  EXPECT_EQ(getReason(island), "its island of 1 op would take about 420.0 us "
                               "with the call and transfers, and 400.0 us on "
                               "the CPU");
}

TEST_F(CostModel, IslandThatPaysForItsCallStays) {
  Value island = tanh(afterLargeIsland(600'000));
  output(island);
  place();
  EXPECT_TRUE(isDelegated(island));
}

TEST_F(CostModel, IslandsOfOnePartitionShareTheCall) {
  Value source = afterLargeIsland(300'000);
  Value first = tanh(sqrt(source)), second = tanh(sqrt(source));
  output(first);
  output(second);
  place();
  EXPECT_TRUE(isDelegated(first));
  EXPECT_TRUE(isDelegated(second));
}

TEST_F(CostModel, PinnedIslandStays) {
  Value island = tanh(afterLargeIsland(4));
  output(island);
  pin(island);
  place();
  EXPECT_TRUE(isDelegated(island));
}

TEST_F(CostModel, IgnoringCostsLeavesOutOnlyIdleIslands) {
  Value source = afterLargeIsland(4);
  Value island = tanh(source), idle = quantize(sqrt(island));
  output(idle);
  PlacePassOptions options;
  options.ignoreCosts = true;
  place(options);
  EXPECT_TRUE(isDelegated(island));
  EXPECT_FALSE(isDelegated(idle));
}

TEST_F(CostModel, ConversionsGoOutsideAnIntegerIsland) {
  Value entry = quantize(sqrt(input({1000}))), island = tanh(entry);
  Value exit = dequantize(island);
  output(sqrt(exit));
  place();
  EXPECT_TRUE(isDelegated(island));
  EXPECT_FALSE(isDelegated(entry));
  EXPECT_EQ(getReason(exit), "it only moves or converts data, and would raise "
                             "the transfers from 5,000 to 8,000 bytes");
}

TEST_F(CostModel, ConversionsStayInsideAFloatIsland) {
  Value entry = dequantize(sqrt(quantize(input({1000}))));
  Value exit = quantize(tanh(entry));
  output(sqrt(exit));
  place();
  EXPECT_TRUE(isDelegated(entry));
  EXPECT_TRUE(isDelegated(exit));
}

TEST_F(CostModel, ConversionBetweenTwoOpsOfAnIslandStays) {
  Value middle = dequantize(tanh(quantize(input({1000}))));
  output(sqrt(tanh(middle)));
  output(sqrt(middle));
  place();
  EXPECT_TRUE(isDelegated(middle));
}

// As bytes, the island saves a quarter of what it does as floats.
TEST_F(CostModel, IslandThatWasLeftOutStaysOut) {
  Value island = tanh(afterLargeIsland(600'000));
  output(island);
  PlacePassOptions options;
  options.quantizing = true;
  place(options);
  ASSERT_FALSE(isDelegated(island));
  place();
  EXPECT_FALSE(isDelegated(island));
}

TEST_F(CostModel, IslandThatWasKeptStays) {
  Value island = tanh(afterLargeIsland(4));
  output(island);
  PlacePassOptions options;
  options.ignoreCosts = true;
  place(options);
  place();
  EXPECT_TRUE(isDelegated(island));
}

TEST_F(CostModel, IslandsAreWeighedAgainOnceTheDelegateLosesAnOp) {
  Value source = afterLargeIsland(400'000);
  Value rest = tanh(source), lost = tanh(rest);
  output(lost);
  place();
  ASSERT_TRUE(isDelegated(rest));
  loc = lost.getLoc();
  IRRewriter(&context).replaceOp(lost.getDefiningOp(), sqrt(rest));
  place();
  EXPECT_TRUE(isDelegated(large));
  EXPECT_FALSE(isDelegated(rest));
}

// Thousands of islands read one value, and then comes one long fringe.
TEST_F(CostModel, TwentyThousandOpsTakeLittleTime) {
  Value shared = input({16}), value = shared;
  for (int step = 0; step < 5000; ++step)
    value = sqrt(AddOp::create(builder, loc, value.getType(), value, shared));
  value = tanh(value);
  for (int step = 0; step < 5000; ++step)
    value = dequantize(quantize(value));
  output(value);

  PassManager passes(&context);
  buildPartitionPipeline(passes);
  std::clock_t start = std::clock();
  ASSERT_TRUE(succeeded(passes.run(*module)));
  EXPECT_LT(std::clock() - start, 3 * CLOCKS_PER_SEC);
  EXPECT_EQ(getPartitions(*module, "npu").size(), 1u);
}

} // namespace
} // namespace mlir::precast
