#include "compiler/quantize/numerics/Rounding.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <Eigen/Cholesky>

namespace mlir::precast {

using Eigen::Dynamic;
using Matrix = Eigen::Matrix<float, Dynamic, Dynamic, Eigen::RowMajor>;
using Row = Eigen::Array<float, 1, Dynamic>;

namespace {
/// The weights, their scales, and the integers so far.
class Grid {
public:
  Grid(llvm::ArrayRef<float> weights, int64_t columns, WeightFormat format)
      : weights(weights.data(), weights.size() / columns, columns),
        format(format),
        groupSize(format.groupSize ? format.groupSize : this->weights.rows()),
        highest((1 << (format.bits - 1)) - 1),
        // No 8-bit weight is -128, so that two products always fit 16 bits.
        lowest(format.bits == 8 ? -highest : -highest - 1) {
    result.values.resize(weights.size());
  }

  /// `importance` weighs the error of each row.
  void chooseScales(const Eigen::VectorXf &importance);

  /// Widens the scales, of which a column must have one, until its sums fit.
  void leaveHeadroom(Headroom wanted);

  /// Rounds `targets` in place of the weights of a row from `column` on, and
  /// gives those weights' errors.
  Row round(int64_t row, int64_t column, const Row &targets) {
    int64_t start = row / groupSize * weights.cols() + column;
    Eigen::Map<const Row> scales(&result.scales[start], targets.size());
    Row stored = toStored(targets, scales);
    // Rounding and compensation may yet push a sum over its limit.
    if (!sumOf.empty()) {
      auto up = roomUp.row(sumOf[row]).segment(column, targets.size()).array();
      auto down =
          roomDown.row(sumOf[row]).segment(column, targets.size()).array();
      stored = stored.min(up).max(-down);
      up -= stored.max(0);
      down += stored.min(0);
    }
    Eigen::Map<Eigen::Array<int8_t, 1, Dynamic>>(
        &result.values[row * weights.cols() + column], targets.size()) =
        stored.cast<int8_t>();
    return get(row, column, targets.size()) - stored * scales;
  }

  Row get(int64_t row, int64_t column, int64_t count) const {
    return weights.row(row).segment(column, count);
  }

  Eigen::Map<const Matrix> weights;
  Rounding result;

private:
  Row toStored(const Row &reals, const Row &scales) const {
    return (reals / scales).max(lowest).min(highest).rint();
  }

  WeightFormat format;
  int64_t groupSize;
  float highest, lowest;

  /// With headroom: the sum that each row is in, and what each sum has left.
  std::vector<int64_t> sumOf;
  Matrix roomUp, roomDown;
};
} // namespace

void Grid::chooseScales(const Eigen::VectorXf &importance) {
  for (int64_t first = 0; first < weights.rows(); first += groupSize) {
    auto group =
        weights.middleRows(first, std::min(groupSize, weights.rows() - first));
    Row least = group.row(0), greatest = group.row(0);
    for (int64_t row = 1; row < group.rows(); ++row) {
      least = least.min(group.row(row).array());
      greatest = greatest.max(group.row(row).array());
    }
    Row widest = (least / lowest).max(greatest / highest).max(kMinScale);
    if (format.groupSize) {
      widest = (greatest.max(-least) / -lowest).max(kMinScale);
      widest = (greatest > -least).select(-widest, widest);
    }

    // With so few integers, it pays to clip a few weights.
    Row best = widest, bestError = Row::Constant(widest.size(), INFINITY);
    int leastPercent = format.groupSize ? 80 : 40;
    for (int percent = 108; format.bits < 8 && percent >= leastPercent;
         percent -= 4) {
      Row scales = widest * (percent / 100.0f),
          error = Row::Zero(widest.size());
      // The weights are rounded to suit it, so a short scale loses nothing.
      if (format.groupSize)
        scales = scales.cast<Eigen::bfloat16>().cast<float>();
      for (int64_t row = 0; row < group.rows(); ++row) {
        Row reals = group.row(row);
        error += importance[first + row] *
                 (reals - toStored(reals, scales) * scales).square();
      }
      best = (error < bestError).select(scales, best);
      bestError = bestError.min(error);
    }
    llvm::append_range(result.scales, best);
  }
}

void Grid::leaveHeadroom(Headroom wanted) {
  std::vector<int64_t> numbers(weights.rows());
  int64_t count = 0;
  for (int64_t row = 0; row < weights.rows(); ++row) {
    int64_t &number = numbers[wanted.getSum(row)];
    if (number == 0)
      number = ++count;
    sumOf.push_back(number - 1);
  }
  roomUp = roomDown = Matrix::Zero(count, weights.cols());
  for (auto [row, sum] : llvm::enumerate(sumOf)) {
    roomUp.row(sum) += weights.row(row).cwiseMax(0);
    roomDown.row(sum) -= weights.row(row).cwiseMin(0);
  }
  Eigen::Map<Row> scales(result.scales.data(), weights.cols());
  scales = scales.max(roomUp.cwiseMax(roomDown).colwise().maxCoeff().array() /
                      Headroom::kLimit);
  roomUp.setConstant(Headroom::kLimit);
  roomDown.setConstant(Headroom::kLimit);
}

Rounding roundToNearest(llvm::ArrayRef<float> weights, int64_t columns,
                        WeightFormat format) {
  Grid grid(weights, columns, format);
  grid.chooseScales(Eigen::VectorXf::Ones(grid.weights.rows()));
  for (int64_t row = 0; row < grid.weights.rows(); ++row)
    grid.round(row, 0, grid.get(row, 0, columns));
  return std::move(grid.result);
}

/// The expected products of a block's inputs less `offsets`, made safe for
/// inputs that were not seen.
static Eigen::MatrixXf estimateProducts(const Moments::Block &block,
                                        int64_t count,
                                        const Eigen::VectorXf &offsets) {
  int64_t size = block.rows.size();
  Eigen::Map<const Eigen::MatrixXf> sums(block.products.data(), size, size);
  Eigen::MatrixXf products = sums.selfadjointView<Eigen::Lower>();
  products /= count;
  Eigen::VectorXf raw = products.diagonal();
  Eigen::VectorXf means =
      Eigen::Map<const Eigen::VectorXf>(block.sums.data(), size) / count;
  products.noalias() -= (2 * means - offsets) * offsets.transpose();

  // Few patches show chance relations, and say little of an input that is rare.
  float doubt = float(size) / (size + 2 * count);
  Eigen::VectorXf own = products.diagonal().cwiseMax(0);
  products *= 1 - doubt;
  products.diagonal() = own.array() + 1e-4f * raw.array() +
                        (0.01f + doubt / 4) * own.mean() + kMinScale;
  return products;
}

/// With the products as L * transpose(L), the squared error of the result is
/// that of transpose(L) * errors. Each row, from the last, cancels its own
/// entry of that. Gives the errors, in the order of the block.
static Matrix roundBlock(Grid &grid, const Moments::Block &block,
                         const Eigen::MatrixXf &products, int64_t column,
                         int64_t columns) {
  constexpr int64_t kPanel = 64;
  int64_t size = block.rows.size();
  auto order = llvm::to_vector(llvm::seq(size));
  Eigen::MatrixXf lower;
  if (products.size() != 0 && products.allFinite()) {
    // The strongest inputs go first, while most can still make up for them.
    llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
      return std::pair(products(lhs, lhs), lhs) <
             std::pair(products(rhs, rhs), rhs);
    });
    Eigen::LLT<Eigen::MatrixXf> factors(products(order, order));
    if (factors.info() == Eigen::Success && factors.matrixLLT().allFinite())
      lower = factors.matrixL();
  }

  Matrix errors(size, columns), owed(kPanel, columns);
  for (int64_t end = size; end > 0; end -= kPanel) {
    int64_t begin = std::max<int64_t>(end - kPanel, 0);
    if (lower.size() != 0)
      owed.topRows(end - begin).noalias() =
          lower.block(end, begin, size - end, end - begin).transpose() *
          errors.bottomRows(size - end);
    for (int64_t index = end - 1; index >= begin; --index) {
      int64_t row = block.rows[order[index]];
      Row targets = grid.get(row, column, columns);
      if (lower.size() != 0) {
        for (int64_t later = index + 1; later < end; ++later)
          owed.row(index - begin) += lower(later, index) * errors.row(later);
        targets += owed.row(index - begin).array() / lower(index, index);
      }
      errors.row(index) = grid.round(row, column, targets);
    }
  }
  Matrix inOrder(size, columns);
  inOrder(order, Eigen::all) = errors;
  return inOrder;
}

Rounding roundForInputs(llvm::ArrayRef<float> weights, int64_t columns,
                        WeightFormat format, const Moments &moments,
                        bool correctsBias, std::optional<Headroom> headroom) {
  int64_t count = moments.getPatchCount();
  if (count == 0)
    return roundToNearest(weights, columns, format);
  Grid grid(weights, columns, format);
  Eigen::VectorXf importance = Eigen::VectorXf::Zero(grid.weights.rows());
  for (const Moments::Block &block : moments.getBlocks())
    for (auto [index, row] : llvm::enumerate(block.rows))
      importance[row] += block.products.empty()
                             ? 1
                             : block.products[index * (block.rows.size() + 1)];
  grid.chooseScales(importance.array() + 0.1f * importance.mean() + kMinScale);

  if (headroom)
    grid.leaveHeadroom(*headroom);

  // The mean of a few patches is mostly chance.
  float trust = correctsBias ? count / (count + 8.0f) : 0;
  int64_t perGroup = columns / moments.getGroupCount();
  Eigen::RowVectorXf correction = Eigen::RowVectorXf::Zero(columns);
  for (const Moments::Block &block : moments.getBlocks()) {
    Eigen::VectorXf offsets = Eigen::Map<const Eigen::VectorXf>(
                                  block.sums.data(), block.sums.size()) *
                              (trust / count);
    Eigen::MatrixXf products;
    if (!block.products.empty())
      products = estimateProducts(block, count, offsets);
    int64_t column = block.group * perGroup;
    correction.segment(column, perGroup).noalias() +=
        offsets.transpose() *
        roundBlock(grid, block, products, column, perGroup);
  }
  if (correctsBias && correction.allFinite())
    llvm::append_range(grid.result.biasCorrection, correction);
  return std::move(grid.result);
}

} // namespace mlir::precast
