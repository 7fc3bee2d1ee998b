#ifndef PRECAST_COMPILER_BACKENDS_QNN_ENCODINGWRITER_H
#define PRECAST_COMPILER_BACKENDS_QNN_ENCODINGWRITER_H

#include "mlir/IR/Value.h"
#include "runtime/schema/qnn_generated.h"

namespace mlir::precast::qnn {

using WrittenEncoding =
    std::pair<::precast::schema::qnn::Encoding, flatbuffers::Offset<void>>;

/// The encoding of a tensor of a `qnn.graph`, as the schema's union.
WrittenEncoding writeEncoding(flatbuffers::FlatBufferBuilder &builder,
                              Value tensor);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_ENCODINGWRITER_H
