// Which models make up a program. Nothing here needs MLIR's headers.

#ifndef PRECAST_COMPILER_IMPORT_MODELOPTIONS_H
#define PRECAST_COMPILER_IMPORT_MODELOPTIONS_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace mlir::precast {

inline constexpr char kDefaultMethod[] = "forward";

/// Each is compiled apart, so time and code grow with their number.
constexpr int64_t kMaxVariants = 64;

/// In one graph of a model. A large language model has tens of thousands.
constexpr size_t kMaxNodes = 1'000'000;

/// The extents from `low` to `high`, which are often the same.
struct DimRange {
  DimRange(int64_t extent = 0) : low(extent), high(extent) {}
  DimRange(int64_t low, int64_t high) : low(low), high(high) {}

  bool operator==(const DimRange &other) const {
    return low == other.low && high == other.high;
  }
  bool operator!=(const DimRange &other) const { return !(*this == other); }
  /// A range comes after those that it holds.
  bool operator<(const DimRange &other) const {
    return high != other.high ? high < other.high : low > other.low;
  }
  std::string str() const {
    return std::to_string(low) +
           (low == high ? "" : ".." + std::to_string(high));
  }

  int64_t low, high;
};

enum class RangePolicy : uint8_t {
  /// A range is one function. A model that cannot be one gets a static variant
  /// for each extent, and one with state gets a further variant for extents
  /// of 1.
  Best,
  /// Just the one function.
  Exact,
  /// A static variant for each extent, as a delegate needs.
  Variants,
};

struct ModelFile {
  /// Empty for the default.
  std::string method;
  std::string path;
};

/// An input that is to be a state, and the output that has its next value. If
/// both have a `*`, it stands for the same text in each.
struct StatePair {
  std::string past, present;
};

/// The name of a dimension or a tensor may start with "METHOD/", to apply to
/// that method alone.
struct ModelOptions {
  std::vector<ModelFile> files;
  /// The extents of each symbolic dimension, ascending. A method has a variant
  /// for each combination of those that its model has.
  std::map<std::string, std::vector<DimRange>> dims;
  RangePolicy ranges = RangePolicy::Best;
  /// Tensors at which to cut the model. Empty for its own outputs.
  std::vector<std::string> outputTensors;
  std::vector<StatePair> states;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_MODELOPTIONS_H
