#include "dialects/graph/Extent.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <random>

namespace mlir::precast::graph {
namespace {

using Point = std::array<int64_t, 2>;
constexpr Point kLeast = {0, 1}, kGreatest = {9, 6};

Extent getSymbol(size_t index) {
  return Extent::getSymbol(index == 0 ? "a" : "b", kLeast[index],
                           kGreatest[index]);
}

/// An extent, beside the plain arithmetic that it stands for.
struct Formula {
  Extent extent;
  std::function<int64_t(Point)> evaluate;
};

int64_t divideDown(int64_t lhs, int64_t rhs) {
  return lhs / rhs - (lhs % rhs < 0 ? 1 : 0);
}

Formula draw(std::mt19937 &random, int depth) {
  if (depth == 0) {
    if (size_t index = random() % 3; index < 2)
      return {getSymbol(index), [=](Point point) { return point[index]; }};
    int64_t constant = int64_t(random() % 13) - 4;
    return {constant, [=](Point) { return constant; }};
  }
  Formula lhs = draw(random, depth - 1), rhs = draw(random, random() % depth);
  auto combine = [&](const Extent &extent, auto apply) -> Formula {
    return {extent, [=](Point point) -> int64_t {
              return apply(lhs.evaluate(point), rhs.evaluate(point));
            }};
  };
  switch (random() % (rhs.extent.getMin() > 0 ? 10 : 7)) {
  case 0:
    return combine(lhs.extent + rhs.extent, std::plus());
  case 1:
    return combine(lhs.extent - rhs.extent, std::minus());
  case 2:
    return combine(lhs.extent * rhs.extent, std::multiplies());
  case 3:
    return combine(min(lhs.extent, rhs.extent),
                   [](int64_t a, int64_t b) { return std::min(a, b); });
  case 4:
    return combine(max(lhs.extent, rhs.extent),
                   [](int64_t a, int64_t b) { return std::max(a, b); });
  case 5:
    return combine(isLess(lhs.extent, rhs.extent), std::less());
  case 6:
    return combine(isEqual(lhs.extent, rhs.extent), std::equal_to());
  case 7:
    return combine(floorDiv(lhs.extent, rhs.extent), divideDown);
  case 8:
    return combine(ceilDiv(lhs.extent, rhs.extent),
                   [](int64_t a, int64_t b) { return -divideDown(-a, b); });
  default:
    return combine(floorMod(lhs.extent, rhs.extent), [](int64_t a, int64_t b) {
      return a - divideDown(a, b) * b;
    });
  }
}

TEST(Extent, MeansItsArithmeticAndKeepsToItsBounds) {
  std::mt19937 random(0); // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 3000; ++trial) {
    Formula formula = draw(random, 1 + trial % 4);
    SCOPED_TRACE(formula.extent.str());
    for (int64_t a = kLeast[0]; a <= kGreatest[0]; ++a)
      for (int64_t b = kLeast[1]; b <= kGreatest[1]; ++b) {
        int64_t wanted = formula.evaluate({a, b});
        Extent value = formula.extent.substitute([&](const Extent &symbol) {
          return symbol == getSymbol(0) ? a : b;
        });
        ASSERT_EQ(value.getConstant(), wanted) << a << ", " << b;
        ASSERT_LE(formula.extent.getMin(), wanted);
        ASSERT_GE(formula.extent.getMax(), wanted);
      }
  }
}

TEST(Extent, SeesWhatReshapesAndSlicesNeed) {
  Extent a = getSymbol(0), b = getSymbol(1);
  EXPECT_TRUE((a + b) * (a - b) == a * a - b * b);
  EXPECT_TRUE(floorDiv(a * b * 12, b * 4) == a * 3);
  EXPECT_TRUE(floorDiv(a * 4 + 3, 4) == a);
  EXPECT_TRUE(min(a, 9) == a);
  EXPECT_TRUE(max(a + b, a) == a + b);
  EXPECT_FALSE(min(a, 8) == a);
}

TEST(Extent, SaturatesWhereItWouldWrap) {
  Extent huge = Extent::getSymbol("n", 1, INT64_MAX / 2);
  EXPECT_EQ((huge * huge).getMax(), INT64_MAX);
  EXPECT_EQ((Extent(INT64_MAX) + 1).getMax(), INT64_MAX);
}

} // namespace
} // namespace mlir::precast::graph
