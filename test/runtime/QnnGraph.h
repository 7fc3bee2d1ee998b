#ifndef PRECAST_TEST_RUNTIME_QNNGRAPH_H
#define PRECAST_TEST_RUNTIME_QNNGRAPH_H

#include "runtime/backends/qnn/Options.h"
#include "runtime/schema/qnn_generated.h"
#include "test/runtime/TestTensor.h"

#include <map>
#include <variant>

namespace precast::test {

using schema::qnn::DataType;
using schema::qnn::Role;

struct QnnTensor {
  Role role;
  DataType type;
  std::vector<uint32_t> dimensions;
  /// An offset in the workspace if it is native, and else an argument's index.
  uint64_t place = 0;
  std::vector<float> scales = {};
  std::vector<int32_t> offsets = {};
  std::optional<uint32_t> axis = {};
  /// For the BW encodings, and with `multipliers` for a blockwise expansion.
  uint8_t bits = 0;
  std::vector<uint32_t> block = {};
  Bytes multipliers = {};
  /// The data of a static tensor that is not an argument.
  std::optional<Bytes> owned = {};
  std::vector<uint8_t> dynamic = {};
  std::string name = {};
};

using QnnList = std::vector<int32_t>;
using QnnValue = std::variant<bool, int32_t, float, std::string, QnnList>;

struct QnnNode {
  std::string type;
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> outputs;
  std::map<std::string, QnnValue> parameters = {};
  std::string package = "qti.aisw";
};

struct QnnSoc {
  std::string name = "SM8650";
  uint32_t model = 57;
  uint32_t architecture = 75;
  uint32_t vtcmMb = 8;
  bool hasFloat16 = true;
  bool has16BitWeights = true;
  bool hasBlockwiseExpansion = true;
  uint32_t maxRank = 0;
  std::map<std::string, uint32_t> rankLimits = {};
};

/// A graph that need not be valid. Tensors are named t0, t1 and so on, and each
/// node for its type.
struct QnnGraph {
  Bytes serialize() const;

  std::vector<QnnTensor> tensors;
  std::vector<QnnNode> nodes;
  uint64_t workspaceBytes = 0;
  std::vector<QnnSoc> socs = {{}};
};

/// With the tensor's shape, type and encoding.
QnnTensor describe(const TestTensor &tensor, Role role, uint32_t place);

std::vector<runtime::Tensor> getViews(const std::vector<TestTensor> &tensors);

/// Takes a blob through the simulator's whole life cycle. The results are in
/// the bytes of `outputs`, of which any workspace is the last.
runtime::Status simulate(const Bytes &blob,
                         const std::vector<TestTensor> &inputs,
                         const std::vector<TestTensor> &outputs,
                         runtime::qnn::Options options = {});

} // namespace precast::test

#endif // PRECAST_TEST_RUNTIME_QNNGRAPH_H
