#include "compiler/import/ForeignFormats.h"

namespace mlir::precast {

using llvm::StringLiteral;

namespace {
struct Format {
  size_t offset;
  StringLiteral magic, description;
};
} // namespace

static constexpr StringLiteral kPickle =
    "a pickle, such as an old torch.save checkpoint; load it in PyTorch, and "
    "save the model with torch.export.save";
static constexpr StringLiteral kPage =
    "a web page; download the file that it shows, as by a link with /resolve/ "
    "or /raw/ in place of /blob/";
static constexpr StringLiteral kPacked =
    "a compressed or tar archive; unpack it";

static constexpr Format kFormats[] = {
    {4, "TFL3",
     "a TensorFlow Lite model; convert it to ONNX, as with tf2onnx --tflite, "
     "or export the original"},
    {4, "ET12",
     "an ExecuTorch program; save the model that it came from with "
     "torch.export.save"},
    {4, "ORTM",
     "in ONNX Runtime's own format; use the .onnx file that it came from"},
    {4, "PCST", "a program that is compiled already; run it with precast-run"},
    {0, "PCSTWGTS",
     "the weights of a program that is compiled already; run that with "
     "precast-run"},
    {0, "GGUF",
     "a GGUF file of llama.cpp's; export the original with "
     "precast-export-causal-lm"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model; export that to ONNX"},
    {0, "\x93NUMPY", "a NumPy array, and not a model"},
    {8, "{\"",
     "a safetensors file, which has weights but no graph; load the model in "
     "PyTorch, and save it with torch.export.save"},
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04", kPickle},
    {0, "\x80\x05", kPickle},
    {0, "<!doctype html", kPage},
    {0, "<html", kPage},
    {0, "<?xml",
     "XML, such as an OpenVINO model; use the ONNX or PyTorch model that it "
     "came from"},
    {0, "{",
     "JSON, such as a model's configuration, and not a binary ONNX model"},
    {0, "ir_version",
     "ONNX as text; load it in Python, and save it as a .onnx file"},
    {0, "BZh", kPacked},
    {0, "\x1f\x8b", kPacked},
    {0,
     "\xfd"
     "7zXZ",
     kPacked},
    {0, "\x28\xb5\x2f\xfd", kPacked},
    {257, "ustar", kPacked},
};

llvm::StringRef describeForeignFormat(llvm::StringRef bytes) {
  for (const Format &format : kFormats)
    if (bytes.substr(format.offset).starts_with_insensitive(format.magic))
      return format.description;
  llvm::StringRef text = bytes;
  text.consume_front("\xef\xbb\xbf");
  text = text.ltrim();
  for (const Format &format : kFormats)
    if (format.offset == 0 && text.starts_with_insensitive(format.magic))
      return format.description;
  return "";
}

} // namespace mlir::precast
