#ifndef PRECAST_COMPILER_IMPORT_ONNX_FUNCTIONS_H
#define PRECAST_COMPILER_IMPORT_ONNX_FUNCTIONS_H

#include "compiler/import/onnx/proto/Messages.h"
#include "mlir/IR/Location.h"

#include <map>

namespace mlir::precast::onnx {

/// The functions that a model defines for itself. It borrows them.
class FunctionTable {
public:
  /// Fails if one is defined twice, or in an opset that is not supported.
  static FailureOr<FunctionTable> build(const ModelProto &model, Location loc);

  /// Null unless `node` calls one of them.
  const FunctionProto *lookup(const NodeProto &node) const;

private:
  /// The domain, the name and the overload.
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  std::map<Key, const FunctionProto *> functions;
};

/// The version of the default domain within `function`.
int64_t getOpset(const FunctionProto &function, int64_t callerOpset);

/// Checks that `function` has each input, output and attribute of `call`.
LogicalResult verifyCall(const NodeProto &call, const FunctionProto &function,
                         Location loc);

/// Replaces the attributes of `node` that refer to those of `function` with the
/// values that `call` gives them. Those with no value are dropped.
LogicalResult bindAttributes(NodeProto &node, const NodeProto &call,
                             const FunctionProto &function, Location loc);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_FUNCTIONS_H
