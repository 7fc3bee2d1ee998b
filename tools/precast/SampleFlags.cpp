#include "tools/precast/SampleFlags.h"

#include <cmath>

namespace mlir::precast {

/// CLI11's own checks let NaN through.
static CLI::Validator isFinite(bool mustBePositive) {
  return {[=](const std::string &text) -> std::string {
            float number = std::strtof(text.c_str(), nullptr);
            if (std::isfinite(number) && (!mustBePositive || number > 0))
              return "";
            return std::string("expected a ") +
                   (mustBePositive ? "positive" : "finite") +
                   " number, found " + text;
          },
          ""};
}

static std::vector<CLI::Option *> declareGeometry(CLI::App &command,
                                                  ImageOptions &image) {
  auto crop = [&image] { image.fit = ImageFit::Crop; };
  CLI::Option *cropped = command.add_flag_callback(
      "--image-crop", crop, "Keep proportions, and crop the centre");
  CLI::Option *resized =
      command
          .add_option("--image-resize", image.shorterSide,
                      "Scale the shorter side to this, then crop the centre")
          ->option_text("N")
          ->check(CLI::Range(1, 1 << 16))
          ->each([crop](const std::string &) { crop(); });
  CLI::Option *letterbox =
      command
          .add_flag_callback(
              "--image-letterbox",
              [&image] { image.fit = ImageFit::Letterbox; },
              "Keep proportions, and add bars")
          ->excludes(cropped, resized);
  return {
      cropped, resized, letterbox,
      command
          .add_option("--image-padding", image.padding,
                      "The grey of the bars (default: 114)")
          ->option_text("N")
          ->check(CLI::Range(0, 255))
          ->needs(letterbox),
      command.add_option("--image-filter", "How to resize (default: bilinear)")
          ->option_text("bilinear|bicubic")
          ->check(CLI::IsMember({"bilinear", "bicubic"}))
          ->each([&image](const std::string &name) {
            image.filter = name == "bicubic" ? ImageFilter::Bicubic
                                             : ImageFilter::Bilinear;
          })};
}

static std::vector<CLI::Option *> declareColours(CLI::App &command,
                                                 ImageOptions &image) {
  auto addList = [&](const char *name, std::vector<float> &list,
                     const char *help) {
    return command.add_option(name, list, help)
        ->option_text("A,B,C")
        ->delimiter(',')
        ->allow_extra_args(false);
  };
  return {command.add_flag("--image-bgr", image.isBgr,
                           "The model takes blue first"),
          command
              .add_option("--image-range", image.range,
                          "The value of white in a float input (default: 1)")
              ->option_text("MAX")
              ->check(isFinite(/*mustBePositive=*/true)),
          addList("--image-mean", image.mean, "Then subtract this")
              ->check(isFinite(/*mustBePositive=*/false)),
          addList("--image-std", image.deviation, "Then divide by this")
              ->check(isFinite(/*mustBePositive=*/true))};
}

void declareSampleFlags(CLI::App &command, CLI::Option *path,
                        SampleOptions &options) {
  constexpr const char *kGroup = "Reading samples";
  for (auto declare : {declareGeometry, declareColours})
    for (CLI::Option *option : declare(command, options.image))
      option->group(kGroup)->needs(path)->each([&options](const std::string &) {
        options.image.isCustomized = true;
      });
  command
      .add_flag("--raw-channels-last", options.isRawChannelsLast,
                "Raw files are NHWC, though the model's inputs are NCHW")
      ->group(kGroup)
      ->needs(path);
}

} // namespace mlir::precast
