// The whole compiler as one call. Nothing here needs MLIR's headers.

#ifndef PRECAST_COMPILER_PIPELINE_COMPILE_H
#define PRECAST_COMPILER_PIPELINE_COMPILE_H

#include "compiler/import/ModelOptions.h"
#include "compiler/quantize/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LogicalResult.h"

#include <map>
#include <string>
#include <vector>

namespace mlir::precast {

struct CompileOptions {
  ModelOptions models;
  /// The program's path. The weights go beside it.
  std::string output;
  /// "portable", or CPUs as docs/cpu.md describes them.
  std::string target = "host";

  QuantizeOptions quantize;
  /// A file of AIMET's that says how the model is quantized, or empty.
  std::string aimetEncodings;

  /// A backend to offer ops to before the CPU, or empty.
  std::string delegate;
  /// The delegate's targets; none for its default.
  std::vector<std::string> socs;
  /// Only the delegate reads these.
  std::map<std::string, std::string> delegateOptions;
  bool requireFullDelegation = false;
  /// Whether the delegate's ops are compiled for `target` as well.
  bool cpuAlternative = false;
  /// Each is "PATTERN=BACKEND". The last to match a node decides.
  std::vector<std::string> pins;
  /// Where to write the placed and quantized model as ONNX, or empty.
  std::string emitQdq;

  bool integerInputs = false;
  bool integerOutputs = false;
  /// Each "[INPUT=]FORMAT", to give that input as 8-bit frames.
  std::vector<std::string> frameInputs;
  /// None, one value, or one for each of the model's channels.
  std::vector<float> frameMean, frameScale;

  /// "program", or "object" for an object file and a C header.
  std::string emit = "program";
  /// By default from the name of the output.
  std::string symbolPrefix;
  bool externalWeights = false;
  /// Far above any device, so that a mistaken shape fails here and not there.
  uint64_t maxRam = uint64_t(16) << 30;
  std::optional<uint64_t> maxFlash;
  /// Where to list the files that were read, as a rule of Make's, or empty.
  std::string depfile;
  /// Whether a summary is wanted. Its `errors` take two more compiles.
  bool summarizes = true;

  /// One of `getStageNames`, after which the IR goes to standard output.
  std::string printIrAfter;
  /// Where each stage saves its passes and its IR before it runs, or empty.
  std::string reproducer;
};

/// Why no code can be generated for `target`, or else nothing.
std::string checkTarget(const std::string &target);
/// Prints the names that `target` and `socs` may have.
void printTargets(llvm::raw_ostream &stream);
std::vector<std::string> getStageNames();
/// The registered backends that `delegate` may name.
std::vector<std::string> getDelegateNames();

/// Prints any errors to `diagnostics`, and then leaves the output as it was.
/// The result describes the program, as `describeProgram` does, and has the
/// `errors` of the methods that were calibrated.
llvm::FailureOr<llvm::json::Object> compile(const CompileOptions &options,
                                            llvm::raw_ostream &diagnostics);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PIPELINE_COMPILE_H
