// What a user asks of the quantizer. Nothing here needs MLIR's headers.

#ifndef PRECAST_COMPILER_QUANTIZE_OPTIONS_H
#define PRECAST_COMPILER_QUANTIZE_OPTIONS_H

#include "compiler/samples/SampleOptions.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <optional>

namespace mlir::precast {

/// The width of a tensor that stays in f32.
constexpr unsigned kFloatBits = 32;

/// A scheme for a whole model, or what one layer gets in its place.
struct Precision {
  bool needsSamples() const { return activationBits != kFloatBits; }

  llvm::StringLiteral name;
  /// Weights of 16 bits are floats, and activations integers.
  unsigned weightBits, activationBits;
};

inline constexpr Precision kPrecisions[] = {
    {"w8a8", 8, 8},
    {"w8a16", 8, 16},
    {"w4a16", 4, 16},
    {"w8", 8, kFloatBits},
    {"w4", 4, kFloatBits},
    {"fp16", 16, kFloatBits},
    {"fp32", kFloatBits, kFloatBits},
};

/// Null if there is none of that name.
inline const Precision *findPrecision(llvm::StringRef name) {
  for (const Precision &precision : kPrecisions)
    if (precision.name == name)
      return &precision;
  return nullptr;
}

inline constexpr llvm::StringLiteral kRangeMethods[] = {"minmax", "percentile",
                                                        "mse"};

inline constexpr llvm::StringLiteral kEqualization = "equalization",
                                     kSmoothing = "smoothing",
                                     kBiasCorrection = "bias-correction",
                                     kErrorCompensation = "error-compensation",
                                     kHeadroom = "headroom";
inline constexpr llvm::StringLiteral kTechniques[] = {
    kEqualization, kSmoothing, kBiasCorrection, kErrorCompensation, kHeadroom};

constexpr int64_t kMaxGroupSize = 1 << 20;

struct QuantizeOptions {
  bool isEnabled() const { return !scheme.empty() || !encodings.empty(); }
  bool uses(llvm::StringRef technique) const {
    return !llvm::is_contained(without, technique);
  }
  /// The path is empty if the method has none.
  SampleOptions getSamples(llvm::StringRef method) const {
    SampleOptions samples = calibration;
    if (auto own = methodSamples.find(method.str()); own != methodSamples.end())
      samples.path = own->second;
    // The flags for pictures may be meant for another method.
    samples.image.isCustomized &= methodSamples.empty();
    return samples;
  }

  /// The name of a precision. It may be empty if there are `encodings`.
  std::string scheme;
  SampleOptions calibration;
  /// For some methods, a path in place of that of `calibration`.
  std::map<std::string, std::string> methodSamples;
  /// One of `kRangeMethods`, or empty for what suits the scheme.
  std::string ranges;
  double percentile = 99.999;
  /// Some of `kTechniques`.
  std::vector<std::string> without;
  /// How many 4-bit weights share a scale, where they go by group.
  int64_t groupSize = 32;
  /// In dB.
  std::optional<double> minSqnr;

  /// Files of encodings, to read in place of calibrating and to write.
  std::string encodings, saveEncodings;
  /// An ONNX model to write, with AIMET's encodings beside it.
  std::string exportAimet;
  /// Is told how far the worst output of each method that has samples is from
  /// float. If it is null, that is not measured.
  std::function<void(llvm::StringRef method, double sqnr, size_t samples)>
      onError;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_OPTIONS_H
