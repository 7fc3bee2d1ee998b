#include "compiler/backends/cpu/kernels/WinogradPlan.h"

#include "compiler/backends/cpu/kernels/RegisterTile.h"
#include "compiler/backends/cpu/kernels/SumBounds.h"
#include "compiler/backends/cpu/kernels/WinogradTransforms.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

/// In products: what it takes to transform a weight, an input and a sum.
static constexpr double kWeightCost = 2.5, kInputCost = 8, kOutputCost = 6;

/// Weights are transformed once for each block, so it has at least this many
/// patches if the image does.
static constexpr int64_t kMinPatchesPerBlock = 18;

/// A tile of fewer rows waits for its sums, and takes as long.
static constexpr int64_t kMinRowsAtFullSpeed = 4;

/// Half of so many channels still make a fast tile.
static constexpr int64_t kWidePanel = 64;

/// So many steps of transformed weights fit the nearest cache.
static constexpr int64_t kStepsPerSlice = 16;

/// A smaller gain, or a smaller layer, is not worth the scratch and the code.
static constexpr double kMaxShareOfDirect = 0.85, kMinMultiplies = 8e6;

static bool isPlain3x3(const Geometry &geometry) {
  return geometry.groups == 1 &&
         llvm::all_of(ArrayRef<Axis>{geometry.height, geometry.width},
                      [](const Axis &axis) {
                        return !axis.varies() && axis.taps == 3 &&
                               axis.stride == 1 && axis.dilation == 1;
                      });
}

/// Transformed bytes need 16 bits, and the sums room for their gain. They may
/// wrap on the way.
static bool isExact(graph::ConvOp conv, Arithmetic arithmetic, int64_t side) {
  return !arithmetic.isWide &&
         graph::getElementBytes(graph::getElementType(conv.getInput())) == 1 &&
         graph::getShape(conv.getInput()).back() % arithmetic.getDepth() == 0 &&
         SumBounds::areProductsWithin(
             conv, WinogradTransforms::getGreatestInteger(side));
}

static Axis toPatches(Axis axis, int64_t side) {
  axis.output = (axis.output + (side - 1)) / side;
  axis.taps = side + 2;
  axis.stride = side;
  return axis;
}

/// The widest tile loads least, but its transformed weights must leave the
/// cache room for the patches.
static int64_t chooseTileVectors(const Target &target, int64_t outputs,
                                 int64_t bytesPerChannel) {
  int64_t vectors = RegisterTile::chooseVectors(target, outputs);
  int64_t width = vectors * target.getLanes();
  return width >= kWidePanel && width * bytesPerChannel > target.cacheBytes / 4
             ? vectors / 2
             : vectors;
}

/// Slices cost a load and a store of the sums, which only pays where one tile
/// is all that reads a transformed weight.
static int64_t chooseSlice(int64_t inputs, Arithmetic arithmetic,
                           bool isOneTile) {
  int64_t slice = kStepsPerSlice * arithmetic.getDepth();
  return isOneTile && inputs % slice == 0 ? slice : inputs;
}

std::optional<WinogradPlan> WinogradPlan::choose(graph::ConvOp conv,
                                                 const Target &target) {
  std::optional<Geometry> geometry = Geometry::get(conv);
  if (!geometry || !isPlain3x3(*geometry) ||
      !graph::getConstantAttr(conv.getFilter()))
    return std::nullopt;
  Arithmetic arithmetic = Arithmetic::forWideOperands(conv, target);
  auto inputs = static_cast<double>(geometry->inputChannels),
       outputs = static_cast<double>(geometry->outputChannels);
  // The method must gain for the least batch, and then does for all.
  int64_t batch = std::max<int64_t>(geometry->batch.getMin(), 1);
  double direct = 9.0 * batch * geometry->countPixels().getMax();
  if (direct * inputs * outputs < kMinMultiplies)
    return std::nullopt;

  std::optional<WinogradPlan> best;
  double leastCost = kMaxShareOfDirect * direct * arithmetic.getSpeed() /
                     Arithmetic::forOuterProducts(conv, target).getSpeed();
  for (int64_t side : {4, 2}) {
    Geometry patches = *geometry;
    patches.height = toPatches(patches.height, side);
    patches.width = toPatches(patches.width, side);
    Index all = patches.batch * patches.countPixels();
    int64_t count = batch * patches.countPixels().getMax(),
            points = (side + 2) * (side + 2);
    int64_t patchBytes =
        points * geometry->inputChannels * (arithmetic.dot ? 2 : 4);
    int64_t tileVectors = chooseTileVectors(target, geometry->outputChannels,
                                            patchBytes / (side + 2));
    int64_t tileRows =
        RegisterTile::chooseRows(target, arithmetic, tileVectors, count);
    Blocking blocks = Blocking::balance(
        count,
        std::max(target.cacheBytes / 2 / patchBytes, kMinPatchesPerBlock),
        tileRows);
    double cost =
        points * (std::max(count, kMinRowsAtFullSpeed) +
                  kWeightCost * blocks.getCount().getMax() +
                  count * (kInputCost / outputs + kOutputCost / inputs));
    if (cost < leastCost && blocks.size * patchBytes <= 3 * target.cacheBytes &&
        (!arithmetic.dot || isExact(conv, arithmetic, side))) {
      leastCost = cost;
      int64_t slice =
          chooseSlice(geometry->inputChannels, arithmetic,
                      all.getMax() <= tileRows && all.getConstant());
      best = {arithmetic,         side,        patches, tileRows,
              {all, blocks.size}, tileVectors, slice};
    }
  }
  return best;
}

} // namespace mlir::precast::cpu
