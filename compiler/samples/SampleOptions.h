// Where samples are, and how to read them. Nothing here needs MLIR's headers.

#ifndef PRECAST_COMPILER_SAMPLES_SAMPLEOPTIONS_H
#define PRECAST_COMPILER_SAMPLES_SAMPLEOPTIONS_H

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace mlir::precast {

/// How a picture of any size gets the size of the model's input.
enum class ImageFit : uint8_t { Stretch, Crop, Letterbox };

enum class ImageFilter : uint8_t { Bilinear, Bicubic };

struct ImageOptions {
  ImageFit fit = ImageFit::Stretch;
  /// What a crop scales the shorter side to first. 0 to just cover the input.
  int shorterSide = 0;
  /// The grey of a letterbox's bars.
  int padding = 114;
  ImageFilter filter = ImageFilter::Bilinear;
  bool isBgr = false;
  /// A float input gets (pixel / 255 * range - mean) / deviation.
  float range = 1;
  /// None, one value, or one for each channel in the model's order.
  std::vector<float> mean, deviation;
  /// The user set some of these, and so expects pictures.
  bool isCustomized = false;
};

struct SampleOptions {
  std::string path;
  ImageOptions image = {};
  /// Raw files have axis 1 of an input of rank 4 last.
  bool isRawChannelsLast = false;
  /// Is told of each file and folder that holds samples. It may be null.
  std::function<void(const std::string &path)> onFile = nullptr;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SAMPLES_SAMPLEOPTIONS_H
