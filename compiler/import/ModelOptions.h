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
  std::map<std::string, std::vector<int64_t>> dims;
  /// Tensors at which to cut the model. Empty for its own outputs.
  std::vector<std::string> outputTensors;
  std::vector<StatePair> states;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_MODELOPTIONS_H
