#include "compiler/import/Import.h"

#include "compiler/import/Dimensions.h"
#include "compiler/import/MappedFile.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/ImportOnnx.h"
#include "compiler/import/torch/ImportTorch.h"
#include "compiler/support/Text.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::precast {

static OwningOpRef<ModuleOp> importText(StringRef path, const MappedFile &file,
                                        const ImportOptions &options,
                                        MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  // Text has no symbols, so any --dim is a mistake.
  if (failed(DimensionBinder(options).verify(loc)))
    return nullptr;

  std::string text = decodeText(file.getBytes());
  if (nestsTooDeeply(text)) {
    emitError(loc) << '"' << path << "\" nests deeper than the limit of "
                   << kMaxTextDepth;
    return nullptr;
  }
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, path),
                             SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (module && module->getBodyRegion().getOps().empty()) {
    emitError(loc) << '"' << path << "\" holds no operations";
    return nullptr;
  }
  return module;
}

OwningOpRef<ModuleOp> importModel(StringRef path, const ImportOptions &options,
                                  MLIRContext *context) {
  // Builders carry on past a failure, and later errors only echo the first.
  bool hasFailed = false;
  ScopedDiagnosticHandler dropLaterErrors(context, [&](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() == DiagnosticSeverity::Error &&
                   std::exchange(hasFailed, true));
  });

  auto emitFileError = [&] { return emitError(UnknownLoc::get(context)); };
  FailureOr<MappedFile> file = MappedFile::open(path, emitFileError);
  if (failed(file))
    return nullptr;
  if (file->getBytes().empty()) {
    emitFileError() << '"' << path << "\" is empty";
    return nullptr;
  }

  // No ONNX file starts as a zip archive does.
  auto import = file->getBytes().starts_with("PK\3\4") ? torch::importTorch
                : path.ends_with_insensitive(".mlir")  ? importText
                                                       : onnx::importOnnx;
  if (import == importText && !options.outputs.empty()) {
    emitFileError() << "--output does not apply to MLIR text";
    return nullptr;
  }
  if (import != onnx::importOnnx && !options.aimetEncodings.empty()) {
    emitFileError() << "--aimet-encodings applies only to an ONNX model";
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = import(path, *file, options, context);
  if (!module || hasFailed || failed(verify(*module)))
    return nullptr;
  return module;
}

void printOperators(raw_ostream &stream) { onnx::printConverters(stream); }

} // namespace mlir::precast
