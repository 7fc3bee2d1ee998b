#ifndef PRECAST_TEST_RUNTIME_ONNXMODEL_H
#define PRECAST_TEST_RUNTIME_ONNXMODEL_H

#include "test/runtime/Support.h"

namespace precast::test {

/// The numbers of onnx.proto.
enum class OnnxType : uint8_t { F32 = 1, U8, I8, U16, I16, I32, I64, Bool = 9 };

/// Writes small ONNX models of opset 21.
class OnnxModel {
public:
  using Names = std::vector<std::string>;

  void addInput(const std::string &name, OnnxType type,
                const std::vector<int64_t> &shape);
  void addOutput(const std::string &name, OnnxType type,
                 const std::vector<int64_t> &shape);
  void addScalar(const std::string &name, OnnxType type, const Bytes &bytes);
  /// `attribute` names an integer, if it is not empty.
  void addNode(const std::string &op, const Names &inputs,
               const std::string &output, const std::string &attribute = "",
               uint64_t value = 0);

  Bytes serialize() const;

private:
  std::string graph;
};

} // namespace precast::test

#endif // PRECAST_TEST_RUNTIME_ONNXMODEL_H
