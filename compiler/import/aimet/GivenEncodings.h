#ifndef PRECAST_COMPILER_IMPORT_AIMET_GIVENENCODINGS_H
#define PRECAST_COMPILER_IMPORT_AIMET_GIVENENCODINGS_H

#include "compiler/import/aimet/EncodingsFile.h"
#include "compiler/import/onnx/proto/Messages.h"
#include "dialects/graph/Builder.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::precast::aimet {

/// Rounds the tensors of a float ONNX model as AIMET's simulation does. The
/// model then reads as one that came with QuantizeLinear and DequantizeLinear.
class GivenEncodings {
public:
  /// Fails if the file names a tensor that `graph` and its subgraphs lack.
  static FailureOr<GivenEncodings>
  load(StringRef path, const onnx::GraphProto &graph, MLIRContext *context);

  /// `value` itself if `name` has no encoding. Null after an error.
  Value apply(StringRef name, Value value, graph::Builder builder) const;

private:
  /// Where a tensor of weights has its output and its input channels.
  struct ChannelAxes {
    int64_t output = 0, input = 1;
  };

  void survey(const onnx::GraphProto &graph);

  Encodings encodings;
  /// Has every tensor of the model.
  llvm::StringMap<ChannelAxes> axes;
};

} // namespace mlir::precast::aimet

#endif // PRECAST_COMPILER_IMPORT_AIMET_GIVENENCODINGS_H
