#include "tools/precast/QuantizeFlags.h"

#include "tools/precast/ModelFlags.h"
#include "tools/precast/SampleFlags.h"

namespace mlir::precast {

static CLI::Validator isOneOf(llvm::ArrayRef<llvm::StringLiteral> names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

/// Unlike CLI::Range, this refuses NaN.
static CLI::Validator isBetween(double low, double high) {
  auto check = [=](const std::string &text) -> std::string {
    double number = 0;
    if (CLI::detail::lexical_cast(text, number) && number >= low &&
        number <= high)
      return "";
    return "expected a number from " + CLI::detail::to_string(low) + " to " +
           CLI::detail::to_string(high) + ", found " + text;
  };
  return {check, ""};
}

static void addSamples(const std::string &argument, QuantizeOptions &options) {
  auto [method, path] = splitMethod(argument);
  std::string &slot =
      method.empty() ? options.calibration.path : options.methodSamples[method];
  if (path.empty())
    throw CLI::ValidationError("--calibration", "expected a path");
  if (!slot.empty())
    throw CLI::ValidationError("--calibration",
                               "a method takes one path, found " + slot +
                                   " and " + path);
  slot = path;
}

void declareQuantizeFlags(CLI::App &command, QuantizeOptions &options) {
  std::vector<llvm::StringLiteral> schemes;
  for (const Precision &precision : kPrecisions)
    if (precision.weightBits != kFloatBits)
      schemes.push_back(precision.name);
  CLI::Option *scheme = command
                            .add_option("--quantize", options.scheme,
                                        "The bits of weights and activations; "
                                        "w8, w4 and fp16 need no samples")
                            ->check(isOneOf(schemes));
  CLI::Option *samples =
      command.add_option("--calibration", kSamplesHelp)
          ->option_text("[METHOD=]PATH")
          ->take_all()
          ->each([&](const std::string &each) { addSamples(each, options); });
  declareSampleFlags(command, samples, options.calibration);
  command
      .add_option("--min-sqnr", options.minSqnr,
                  "Raise the precision of layers until the outputs reach this")
      ->option_text("DB")
      ->check(isBetween(0, 1000))
      ->needs(samples);

  CLI::Option *ranges = command
                            .add_option("--ranges", options.ranges,
                                        "How to choose the ranges of "
                                        "activations (default: mse at 8 bits)")
                            ->check(isOneOf(kRangeMethods))
                            ->needs(samples);
  command
      .add_option("--percentile", options.percentile,
                  "With --ranges percentile, the percentage of values that a "
                  "range holds (default: 99.999)")
      ->option_text("P")
      ->check(isBetween(50, 100));
  CLI::Option *without = command
                             .add_option("--without", options.without,
                                         "Techniques to leave out, with commas")
                             ->delimiter(',')
                             ->allow_extra_args(false)
                             ->check(isOneOf(kTechniques))
                             ->needs(samples);
  CLI::Option *group =
      command
          .add_option("--group-size", options.groupSize,
                      "How many 4-bit weights share a scale (default: 32)")
          ->option_text("N")
          ->check(isBetween(1, kMaxGroupSize))
          ->needs(scheme);

  command
      .add_option("--encodings", options.encodings,
                  "Quantize as this file says, in place of calibrating")
      ->option_text("IN.json")
      ->excludes(scheme, ranges, without, group);
  command
      .add_option(
          "--save-encodings", options.saveEncodings,
          "Write the encodings, with the weights in OUT.npz beside them")
      ->option_text("OUT.json");
  command
      .add_option("--export-aimet", options.exportAimet,
                  "Write the adjusted float model, with AIMET's OUT.encodings")
      ->option_text("OUT.onnx");
}

void completeQuantizeFlags(const CLI::App &command, QuantizeOptions &options) {
  if (options.minSqnr && !options.isEnabled())
    options.scheme = kPrecisions[0].name;
  for (const char *flag :
       {"--calibration", "--save-encodings", "--export-aimet"})
    if (command.count(flag) && !options.isEnabled())
      throw CLI::RequiresError(flag, "--quantize");
  if (const Precision *scheme = findPrecision(options.scheme);
      scheme && scheme->needsSamples() && !command.count("--calibration"))
    throw CLI::RequiresError("--quantize " + options.scheme, "--calibration");
  if (command.count("--percentile") && options.ranges != "percentile")
    throw CLI::RequiresError("--percentile", "--ranges percentile");
  if (command.count("--encodings") && command.count("--calibration") &&
      !options.minSqnr)
    throw CLI::RequiresError("--calibration beside --encodings", "--min-sqnr");
}

} // namespace mlir::precast
