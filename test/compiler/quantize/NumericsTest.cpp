#include "compiler/quantize/numerics/Histogram.h"
#include "compiler/quantize/numerics/Rounding.h"

#include <gtest/gtest.h>
#include <random>

namespace mlir::precast {
namespace {

template <typename Distribution>
std::vector<float> draw(size_t count, Distribution distribution,
                        unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float &value : values)
    value = distribution(random);
  return values;
}

Histogram count(const std::vector<float> &values) {
  Interval range;
  range.include(values);
  Histogram histogram(range);
  histogram.add(values);
  return histogram;
}

double getSquaredError(const std::vector<float> &values, Interval range,
                       int steps) {
  double step = range.getWidth() / steps, sum = 0;
  for (float value : values) {
    double stored =
        std::clamp<double>(std::round((value - range.min) / step), 0, steps);
    sum += std::pow(range.min + stored * step - value, 2);
  }
  return sum;
}

TEST(Histogram, LeastErrorIsCloseToThatOfASearch) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::vector<float> values =
        draw(5000, std::student_t_distribution<float>(4 + seed), seed);
    Interval all;
    all.include(values);
    double least = INFINITY;
    for (int low = 4; low <= 20; ++low)
      for (int high = 4; high <= 20; ++high)
        least = std::min(
            least, getSquaredError(
                       values, {all.min * low / 20, all.max * high / 20}, 31));
    EXPECT_LT(getSquaredError(values, count(values).getLeastError(31), 31),
              1.1 * least);
  }
}

TEST(Histogram, PercentileIsThatOfTheSortedValues) {
  std::vector<float> values =
      draw(10000, std::exponential_distribution<float>(), 1);
  Interval range = count(values).getPercentile(99);
  std::sort(values.begin(), values.end());
  EXPECT_EQ(range.min, 0);
  EXPECT_NEAR(range.max, values[9899], 0.02);
}

TEST(Rounding, NearestIsWithinHalfAStep) {
  constexpr int64_t kRows = 37, kColumns = 5;
  std::vector<float> weights =
      draw(kRows * kColumns, std::normal_distribution<float>(), 2);
  for (WeightFormat format :
       {WeightFormat{8}, WeightFormat{4}, WeightFormat{4, 16}}) {
    Rounding rounding = roundToNearest(weights, kColumns, format);
    for (int64_t index = 0; index < kRows * kColumns; ++index) {
      int64_t group =
          format.groupSize ? index / kColumns / format.groupSize : 0;
      float steps = weights[index] /
                    rounding.scales.at(group * kColumns + index % kColumns);
      EXPECT_NEAR(rounding.values[index],
                  format.bits == 4 ? std::clamp(steps, -8.0f, 7.0f) : steps,
                  0.5001);
    }
  }
}

TEST(Rounding, TwinInputsShareOneRoundingError) {
  // The last row sets the scale to 1. Alone, each 0.4 would round to 0.
  const float weights[] = {0.4, 0.4, 127};
  Moments moments(/*taps=*/1, /*channels=*/3, /*groups=*/1,
                  /*keepsProducts=*/true);
  for (float value : draw(1000, std::normal_distribution<float>(), 3))
    moments.add({value, value, 0});
  moments.add({INFINITY, 1, 1});
  EXPECT_EQ(moments.getPatchCount(), 1000);
  Rounding rounding =
      roundForInputs(weights, 1, {8}, moments, /*correctsBias=*/false);
  EXPECT_EQ(rounding.values[0] + rounding.values[1], 1);
}

TEST(Rounding, BiasTakesTheMeanErrorOfItsOwnGroup) {
  const float weights[] = {0.25, -0.25, 127, 127};
  Moments moments(/*taps=*/2, /*channels=*/2, /*groups=*/2,
                  /*keepsProducts=*/false);
  for (int patch = 0; patch < 1000; ++patch)
    moments.add({4, 8, 1, 1});
  Rounding rounding =
      roundForInputs(weights, 2, {8}, moments, /*correctsBias=*/true);
  EXPECT_NEAR(rounding.biasCorrection[0], 1, 0.02);
  EXPECT_NEAR(rounding.biasCorrection[1], -2, 0.02);
}

TEST(Headroom, SumsTakeAlternatePairsOfARun) {
  std::vector<int64_t> sums(12);
  for (int64_t row = 0; row < 12; ++row)
    sums[row] = Headroom{/*run=*/10, /*steps=*/2}.getSum(row);
  EXPECT_EQ(sums, (std::vector<int64_t>{0, 0, 1, 1, 0, 0, 1, 1, 8, 8, 10, 10}));
}

TEST(Headroom, BoundsEachSignApart) {
  const Headroom one{/*run=*/8, /*steps=*/1}, two{/*run=*/8, /*steps=*/2};
  EXPECT_TRUE(two.isIn({127, -127, 64, 64, 1, -1, -128, 0}, 1));
  EXPECT_FALSE(two.isIn({127, -127, 0, 0, 2, 0, 0, 0}, 1));
  EXPECT_TRUE(one.isIn({127, -127, 0, 0, 2, 0, 0, 0}, 1));
  EXPECT_FALSE(one.isIn({0, 0, 0, 0, 0, 0, -64, -65}, 1));
}

TEST(Rounding, LeavesHeadroomAndUsesIt) {
  constexpr int64_t kColumns = 5;
  for (int64_t rows : {3, 21, 64, 200}) {
    std::normal_distribution<float> normal;
    std::vector<float> weights = draw(rows * kColumns, normal, rows);
    Moments moments(/*taps=*/1, rows, /*groups=*/1, /*keepsProducts=*/true);
    // Inputs that are alike make the rows pass large errors on.
    std::vector<float> patches = draw(rows * 300, normal, 1);
    for (size_t index = 1; index < patches.size(); ++index)
      patches[index] = patches[index - 1] + patches[index] / 10;
    moments.add(patches);
    Headroom headroom{rows, Headroom::kMaxSteps};
    Rounding rounding = roundForInputs(weights, kColumns, {8}, moments,
                                       /*correctsBias=*/false, headroom);
    EXPECT_TRUE(headroom.isIn(rounding.values, kColumns)) << rows;
    EXPECT_GT(*std::max_element(rounding.values.begin(), rounding.values.end()),
              50);
    for (size_t index = 0; index < weights.size(); ++index) {
      float scale = rounding.scales[index % kColumns];
      EXPECT_NEAR(rounding.values[index] * scale, weights[index], 4 * scale);
    }
  }
}

} // namespace
} // namespace mlir::precast
