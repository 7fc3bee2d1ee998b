#include "compiler/samples/Pictures.h"

#include "compiler/samples/Bitmap.h"
#include "compiler/samples/Inputs.h"
#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"

namespace mlir::precast::samples {

namespace {
struct Layout {
  int64_t height, width, channels;
  bool isChannelsFirst;
};
} // namespace

size_t getPicturesInBatch(const PortInfo &port) {
  return port.tensor.rank == 4 ? std::max<int64_t>(port.tensor.extents[0], 1)
                               : 1;
}

static Result<Layout> findLayout(const PortInfo &port) {
  ArrayRef<int64_t> shape = toArrayRef(port.tensor.getShape());
  if ((shape.size() == 3 || shape.size() == 4) &&
      !llvm::is_contained(shape, 0)) {
    ArrayRef<int64_t> image = shape.take_back(3);
    for (int64_t channels : {3, 1}) {
      if (image[0] == channels)
        return Layout{image[1], image[2], channels, true};
      if (image[2] == channels)
        return Layout{image[0], image[1], channels, false};
    }
  }
  return invalid("pictures need an input that is NCHW or NHWC with 1 or 3 "
                 "channels, but \"{}\" has shape {}",
                 port.name, port.tensor.getShape());
}

static Status checkOptions(const ImageOptions &options, const Layout &layout,
                           const PortInfo &port) {
  if (options.shorterSide > 0 &&
      options.shorterSide < std::max(layout.height, layout.width))
    return invalid("--image-resize {} is too small to crop {} by {} from",
                   options.shorterSide, layout.height, layout.width);
  for (size_t count : {options.mean.size(), options.deviation.size()})
    if (count > 1 && int64_t(count) != layout.channels)
      return invalid("input \"{}\" has {} channel(s), but --image-mean or "
                     "--image-std has {} numbers",
                     port.name, layout.channels, count);
  if (!::precast::kernels::isFloat(port.tensor.type) &&
      !(options.mean.empty() && options.deviation.empty()))
    return invalid("input \"{}\" is {} and takes pixels as they are, with no "
                   "--image-mean or --image-std",
                   port.name, runtime::getInfo(port.tensor.type).name);
  return {};
}

static float getFor(int64_t channel, ArrayRef<float> list, float otherwise) {
  return list.empty() ? otherwise : list[list.size() == 1 ? 0 : channel];
}

static void store(const Bitmap &bitmap, const Layout &layout,
                  const ImageOptions &options, float range, float *target) {
  int64_t pixels = layout.height * layout.width, channels = layout.channels;
  for (int64_t channel = 0; channel < channels; ++channel) {
    int64_t byte = options.isBgr ? channels - 1 - channel : channel;
    float mean = getFor(channel, options.mean, 0);
    float deviation = getFor(channel, options.deviation, 1);
    for (int64_t pixel = 0; pixel < pixels; ++pixel)
      target[layout.isChannelsFirst ? channel * pixels + pixel
                                    : pixel * channels + channel] =
          (bitmap.bytes[pixel * channels + byte] * range / 255 - mean) /
          deviation;
  }
}

Result<Array> readPictures(ArrayRef<std::string> paths, const PortInfo &port,
                           const ImageOptions &options) {
  Result<Layout> layout = findLayout(port);
  if (!layout.ok())
    return layout.status();
  PRECAST_RETURN_IF_ERROR(checkOptions(options, *layout, port));
  if (paths.size() != getPicturesInBatch(port))
    return invalid(
        "input \"{}\" takes {} pictures at once; give a folder of them",
        port.name, getPicturesInBatch(port));
  Result<Array> array = Array::allocate(
      std::string(port.name), ElementType::F32, port.tensor.getShape());
  if (!array.ok())
    return array;
  // Whole numbers, which are later given an integer input's type.
  float range =
      ::precast::kernels::isFloat(port.tensor.type) ? options.range : 255;
  auto *target = static_cast<float *>(array->tensor.data);
  for (const std::string &path : paths) {
    Result<Bitmap> bitmap = Bitmap::decode(path, layout->channels);
    if (!bitmap.ok())
      return bitmap.status();
    store(bitmap->fit(layout->height, layout->width, options), *layout, options,
          range, target);
    target += runtime::getElementCount(array->tensor) / paths.size();
  }
  return array;
}

} // namespace mlir::precast::samples
