// The forms that samples come in. Internal to this library.

#ifndef PRECAST_COMPILER_SAMPLES_SOURCE_H
#define PRECAST_COMPILER_SAMPLES_SOURCE_H

#include "compiler/samples/SampleOptions.h"
#include "mlir/IR/Location.h"
#include "runtime/core/Method.h"
#include "runtime/extensions/numpy/Array.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::precast::samples {

namespace runtime = ::precast::runtime;
using runtime::ElementType;
using runtime::Method;
using runtime::PortInfo;
using runtime::Result;
using runtime::Status;
using runtime::numpy::Array;

template <typename... Arguments>
Status invalid(const char *format, const Arguments &...arguments) {
  return Status(runtime::StatusCode::InvalidArgument, format, arguments...);
}

class Source {
public:
  virtual ~Source() = default;

  virtual size_t size() const = 0;
  /// How messages name a sample.
  virtual std::string describe(size_t index) const = 0;
  /// What it reads, besides the path that the user gave.
  virtual std::vector<std::string> getFiles() const { return {}; }
  /// Whether a sample after the first starts from fresh state too.
  virtual bool startsSequence(size_t index) const { return false; }
  /// Each array has the name of an input, or none if there is just one input.
  /// Errors say where they are.
  virtual Result<std::vector<Array>> read(size_t index,
                                          const Method &method) const = 0;
};

using OpenedSource = Result<std::unique_ptr<Source>>;

/// The files are of one kind. Each is one sample or, for a model that takes a
/// batch, one picture.
OpenedSource openFiles(std::vector<std::string> paths,
                       const SampleOptions &options, const Method &method,
                       Location loc);
/// It warns at `loc` of files that it takes for strays.
OpenedSource openFolder(const SampleOptions &options, const Method &method,
                        Location loc);
/// An .npy or .npz that holds one sample, or many along its first axis.
OpenedSource openStack(const std::string &path, const Method &method,
                       Location loc);
/// Text with a line of files for each sample, as Qualcomm's tools take it.
OpenedSource openInputList(const SampleOptions &options, StringRef text,
                           const Method &method);

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_SOURCE_H
