// Models are trained on pictures that Pillow resized, so this follows its
// filters and rounding. stb's resizer treats edges differently.

#include "compiler/samples/Bitmap.h"

#include "compiler/samples/Orientation.h"
#include "runtime/platform/Mapping.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <stb_image.h>

namespace mlir::precast::samples {

/// A small file can unpack to gigabytes.
static constexpr int64_t kMaxPixels = int64_t(1) << 28;
/// JPEG's own limit. Resizing first widens each row, however narrow.
static constexpr int kMaxSide = 65535;

static Bitmap makeUpright(Bitmap stored, Orientation orientation) {
  if (!orientation.flipsX && !orientation.flipsY && !orientation.transposes)
    return stored;
  Bitmap upright = stored;
  if (orientation.transposes)
    std::swap(upright.height, upright.width);
  const uint8_t *pixel = stored.bytes.data();
  for (int64_t row = 0; row < stored.height; ++row)
    for (int64_t column = 0; column < stored.width; ++column) {
      int64_t y = orientation.flipsY ? stored.height - 1 - row : row;
      int64_t x = orientation.flipsX ? stored.width - 1 - column : column;
      if (orientation.transposes)
        std::swap(x, y);
      std::copy_n(pixel, stored.channels,
                  &upright.bytes[(y * upright.width + x) * stored.channels]);
      pixel += stored.channels;
    }
  return upright;
}

Result<Bitmap> Bitmap::decode(const std::string &path, int64_t channels) {
  Result<runtime::Mapping> file = runtime::Mapping::mapFile(path.c_str());
  if (!file.ok())
    return file.status();
  runtime::Span<const uint8_t> bytes = file->getBytes();
  // stb would try many more formats, some of which have no signature.
  StringRef text(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  if (!text.starts_with("\xff\xd8") && !text.starts_with("\x89PNG"))
    return invalid("{}: this is not a JPEG or PNG picture", path.c_str());
  int width = 0, height = 0, size = std::min<size_t>(bytes.size(), INT_MAX);
  if (stbi_info_from_memory(bytes.data(), size, &width, &height, nullptr) &&
      (int64_t(width) * height > kMaxPixels ||
       std::max(width, height) > kMaxSide))
    return invalid(
        "{}: its {} by {} pixels pass the limit of {}, or of {} on a side",
        path.c_str(), width, height, kMaxPixels, kMaxSide);
  std::unique_ptr<uint8_t, void (*)(void *)> rgb(
      stbi_load_from_memory(bytes.data(), size, &width, &height, nullptr, 3),
      stbi_image_free);
  if (!rgb || width < 1 || height < 1)
    return invalid(
        "{}: the picture is damaged, or of a rare kind that cannot be read",
        path.c_str());

  Bitmap bitmap{height, width, channels,
                std::vector<uint8_t>(channels * height * width)};
  const uint8_t *pixel = rgb.get();
  if (channels == 3)
    std::copy_n(pixel, bitmap.bytes.size(), bitmap.bytes.begin());
  else
    for (uint8_t &luma : bitmap.bytes) {
      luma = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
      pixel += 3;
    }
  return makeUpright(std::move(bitmap), Orientation::read(text));
}

static double weigh(ImageFilter filter, double distance) {
  double x = std::abs(distance);
  if (filter == ImageFilter::Bilinear)
    return std::max(0.0, 1 - x);
  if (x < 1)
    return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

namespace {
/// An axis is scaled to `scaled` pixels, of which `count` from `first` are
/// kept. Those outside are padding.
struct Window {
  int64_t scaled, first, count;
};
} // namespace

/// Resizes each row and makes a column of it, so twice does both axes.
static Bitmap resizeAndTranspose(const Bitmap &source, Window window,
                                 const ImageOptions &options) {
  constexpr int kFractionBits = 22;
  int64_t channels = source.channels;
  Bitmap result{window.count, source.height, channels,
                std::vector<uint8_t>(window.count * source.height * channels,
                                     options.padding)};
  double step = double(source.width) / window.scaled;
  // Shrinking widens the filter, against aliasing.
  double stretch = std::max(step, 1.0);
  double reach = stretch * (options.filter == ImageFilter::Bilinear ? 1 : 2);
  for (int64_t kept = 0; kept < window.count; ++kept) {
    int64_t position = window.first + kept;
    if (position < 0 || position >= window.scaled)
      continue;
    double centre = (position + 0.5) * step;
    int64_t begin = std::max<int64_t>(std::lround(centre - reach), 0);
    int64_t end = std::min<int64_t>(std::lround(centre + reach), source.width);
    std::vector<double> weights(end - begin);
    for (int64_t x = begin; x < end; ++x)
      weights[x - begin] = weigh(options.filter, (x + 0.5 - centre) / stretch);
    double total = llvm::sum_of(weights);
    std::vector<int32_t> fixed(weights.size());
    for (auto [weight, rounded] : llvm::zip(weights, fixed))
      rounded = std::lround(weight / total * (1 << kFractionBits));

    uint8_t *target = &result.bytes[kept * source.height * channels];
    for (int64_t y = 0; y < source.height; ++y)
      for (int64_t channel = 0; channel < channels; ++channel) {
        const uint8_t *row =
            &source.bytes[y * source.width * channels + channel];
        int32_t sum = 1 << (kFractionBits - 1);
        for (int64_t x = begin; x < end; ++x)
          sum += fixed[x - begin] * row[x * channels];
        *target++ = std::clamp(sum >> kFractionBits, 0, 255);
      }
  }
  return result;
}

Bitmap Bitmap::fit(int64_t newHeight, int64_t newWidth,
                   const ImageOptions &options) const {
  auto getWindow = [&](int64_t extent, int64_t wanted) -> Window {
    if (options.fit == ImageFit::Stretch)
      return {wanted, 0, wanted};
    bool isHeightTighter = newHeight * width < newWidth * height;
    if (options.fit == ImageFit::Letterbox) {
      double ratio = isHeightTighter ? double(newHeight) / height
                                     : double(newWidth) / width;
      int64_t scaled = std::max(std::nearbyint(extent * ratio), 1.0);
      return {scaled, -((wanted - scaled) / 2), wanted};
    }
    int64_t scaled = options.shorterSide > 0 ? extent * options.shorterSide /
                                                   std::min(height, width)
                     : isHeightTighter       ? extent * newWidth / width
                                             : extent * newHeight / height;
    return {scaled, std::llrint((scaled - wanted) / 2.0), wanted};
  };
  return resizeAndTranspose(
      resizeAndTranspose(*this, getWindow(width, newWidth), options),
      getWindow(height, newHeight), options);
}

} // namespace mlir::precast::samples
