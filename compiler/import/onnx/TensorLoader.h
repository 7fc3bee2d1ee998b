#ifndef PRECAST_COMPILER_IMPORT_ONNX_TENSORLOADER_H
#define PRECAST_COMPILER_IMPORT_ONNX_TENSORLOADER_H

#include "compiler/import/Import.h"
#include "compiler/import/MappedFile.h"
#include "compiler/import/onnx/proto/Messages.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::precast::onnx {

/// Turns a model's tensors into attributes, however they are stored.
class TensorLoader {
public:
  TensorLoader(StringRef modelPath, MappedFile modelFile,
               const ImportOptions &options);

  /// Null after an error at `loc`. A tensor is loaded only once.
  TypedAttr load(const TensorProto &tensor, Location loc);

private:
  TypedAttr loadEmbedded(const TensorProto &tensor, RankedTensorType type,
                         ErrorEmitter emitError);
  TypedAttr loadExternal(const TensorProto &tensor, RankedTensorType type,
                         ErrorEmitter emitError);
  FailureOr<MappedFile> openExternal(StringRef location,
                                     ErrorEmitter emitError);

  const ImportOptions &options;
  std::string modelPath;
  MappedFile modelFile;
  llvm::StringMap<MappedFile> externalFiles;
  DenseMap<const TensorProto *, TypedAttr> loaded;
};

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_TENSORLOADER_H
