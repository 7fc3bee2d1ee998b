// A file of encodings for a frozen model, then its arrays. The same JSON is
// tried as AIMET's encodings and as a SoC's profile.

#include "test/fuzz/Compiling.h"

namespace precast::fuzz {

void test(std::string_view input) {
  std::string_view text = takePart(input);
  std::string path = writeScratchFile("encodings.json", text);
  writeScratchFile("encodings.npz", input);
  mlir::precast::CompileOptions options = getOptions(getFrozenPath("cnn.onnx"));
  if (text.find("_encodings") != std::string_view::npos) {
    options.aimetEncodings = path;
  } else if (text.find("tensors") != std::string_view::npos) {
    options.quantize.encodings = path;
  } else {
    options.delegate = "qnn";
    options.socs = {path};
  }
  compile(options);
}

} // namespace precast::fuzz
