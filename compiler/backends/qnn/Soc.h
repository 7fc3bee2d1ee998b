#ifndef PRECAST_COMPILER_BACKENDS_QNN_SOC_H
#define PRECAST_COMPILER_BACKENDS_QNN_SOC_H

#include "mlir/IR/Location.h"

#include <map>

namespace mlir::precast::qnn {

/// What the NPU of one Snapdragon can do. runtime/schema/qnn.fbs describes the
/// fields.
struct Soc {
  /// For an op as QNN names it.
  int64_t getMaxRank(StringRef op) const;
  /// As in "SM8650 (HTP V75)".
  std::string describe() const;

  std::string name;
  int64_t model = 0, architecture = 0, vtcmMb = 0;
  bool hasFloat16 = false, has16BitWeights = false,
       hasBlockwiseExpansion = false;
  int64_t maxRank = 0;
  std::map<std::string, int64_t, std::less<>> rankLimits = {};
};

std::vector<Soc> getKnownSocs();

/// The SoCs that one program is for. An op must suit them all.
struct Fleet {
  /// From names and the paths of JSON profiles, with commas between them. An
  /// empty list is the default SoC. Reports a fault at `loc`.
  static FailureOr<Fleet> parse(StringRef list, Location loc);

  int64_t getMaxRank(StringRef op) const;
  bool have16BitWeights() const;

  std::vector<Soc> socs;
};

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_SOC_H
