// The geometry of a window that slides over a channels-last tensor.

#ifndef PRECAST_RUNTIME_KERNELS_WINDOW_H
#define PRECAST_RUNTIME_KERNELS_WINDOW_H

#include "runtime/kernels/Elements.h"

#include <array>

namespace precast::kernels {

/// Every window is treated as three-dimensional, by adding leading axes of 1.
constexpr size_t kSpatialAxes = 3;
using Point = std::array<int64_t, kSpatialAxes>;

struct WindowAxis {
  struct Taps {
    int64_t begin;
    int64_t end;
  };

  /// The taps of a window at `origin` that fall in [low, high).
  Taps getTapsWithin(int64_t origin, int64_t low, int64_t high) const;

  int64_t inputExtent = 1;
  int64_t outputExtent = 1;
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;
  int64_t padAfter = 0;
};

/// Where the window of one output pixel lies.
struct Placement {
  int64_t batch;
  /// The input coordinates of its first tap, which may be in the padding.
  Point origin;
};

/// Pixels and taps are numbered in row-major order; pixels across the batch.
class Window {
public:
  /// `sizes` has an entry for each spatial axis, and `attributes` is WINDOW.
  Window(const Tensor &input, const Tensor &output, Span<const int64_t> sizes,
         Span<const int64_t> attributes);

  /// Whether `input` has a batch, one to three spatial axes and channels.
  static Status checkInput(const Tensor &input);

  /// The arguments of the constructor, and all of the output's shape but its
  /// channels. With `mayOverhang`, an axis may have one window more than fit.
  static Status check(const Tensor &input, const Tensor &output,
                      Span<const int64_t> sizes, Span<const int64_t> attributes,
                      bool mayOverhang);

  Placement place(int64_t outputPixel) const;

  /// How far a tap is from the window's origin.
  Point getDisplacement(int64_t tap) const;

  /// The input pixel under a tap, or -1 if that is padding.
  int64_t findPixel(const Placement &placement,
                    const Point &displacement) const {
    int64_t pixel = placement.batch;
    for (size_t axis = 0; axis < kSpatialAxes; ++axis) {
      int64_t coordinate = placement.origin[axis] + displacement[axis];
      if (coordinate < 0 || coordinate >= axes[axis].inputExtent)
        return -1;
      pixel = pixel * axes[axis].inputExtent + coordinate;
    }
    return pixel;
  }

  /// The taps on the input, and with `countPads` on its padding too.
  int64_t countTaps(const Placement &placement, bool countPads) const;

  /// Calls `visit(tap, inputPixel)` for each tap that falls on the input.
  template <typename Visitor>
  void forEachTap(const Placement &placement, Visitor visit) const {
    WindowAxis::Taps taps[kSpatialAxes];
    for (size_t axis = 0; axis < kSpatialAxes; ++axis) {
      taps[axis] = axes[axis].getTapsWithin(placement.origin[axis], 0,
                                            axes[axis].inputExtent);
      if (taps[axis].begin == taps[axis].end)
        return;
    }
    for (int64_t z = taps[0].begin; z < taps[0].end; ++z)
      for (int64_t y = taps[1].begin; y < taps[1].end; ++y)
        for (int64_t x = taps[2].begin; x < taps[2].end; ++x)
          visit(
              (z * axes[1].size + y) * axes[2].size + x,
              findPixel(placement, {z * axes[0].dilation, y * axes[1].dilation,
                                    x * axes[2].dilation}));
  }

private:
  WindowAxis axes[kSpatialAxes];
};

inline int64_t getChannels(const Tensor &tensor) {
  return tensor.extents[tensor.rank - 1];
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_WINDOW_H
