// An ONNX model, through the whole compiler.

#include "test/fuzz/Compiling.h"

namespace precast::fuzz {

void test(std::string_view input) {
  mlir::precast::CompileOptions options =
      getOptions(writeScratchFile("model.onnx", input));
  // The message about open dimensions names them.
  std::string messages = compile(options);
  for (llvm::StringRef rest = llvm::StringRef(messages).split(" --dim ").second;
       rest.contains("=N"); rest = rest.split(" --dim ").second)
    options.models.dims[rest.split("=N").first.str()] = {{1, 4}};
  if (!options.models.dims.empty())
    compile(options);
}

} // namespace precast::fuzz
