#include "compiler/samples/Samples.h"

#include "dialects/graph/Types.h"
#include "mlir/IR/Diagnostics.h"
#include "runtime/core/Sizes.h"
#include "runtime/extensions/Ports.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::precast {

namespace fs = llvm::sys::fs;
namespace numpy = runtime::numpy;

/// Hidden files, such as those that macOS leaves beside real ones, are not.
static bool isSample(StringRef path) {
  return path.ends_with_insensitive(".npz") &&
         !llvm::sys::path::filename(path).starts_with(".");
}

FailureOr<Samples> Samples::open(const SampleOptions &options,
                                 const runtime::Method &, Location loc) {
  StringRef path = options.path;
  Samples data(loc);
  if (fs::is_regular_file(path)) {
    data.files.push_back(path.str());
    return data;
  }
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error))
    if (isSample(entry->path()))
      data.files.push_back(entry->path());
  if (error)
    return mlir::emitError(loc) << "cannot read the calibration folder " << path
                                << ": " << error.message();
  if (data.files.empty())
    return mlir::emitError(loc)
           << "the calibration folder " << path << " has no .npz files; save "
           << "each sample with numpy.savez, keyed by input name";
  llvm::sort(data.files);
  return data;
}

InFlightDiagnostic Samples::emitError(size_t index) const {
  return mlir::emitError(loc) << files[index] << ": ";
}

static bool hasNaN(const runtime::Tensor &tensor) {
  return tensor.type == runtime::ElementType::F32 &&
         llvm::any_of(ArrayRef(static_cast<const float *>(tensor.data),
                               runtime::getElementCount(tensor)),
                      [](float value) { return std::isnan(value); });
}

FailureOr<Sample> Samples::read(size_t index,
                                const runtime::Method &method) const {
  auto arrays = numpy::readArrays(files[index]);
  if (!arrays.ok())
    return mlir::emitError(loc) << Twine(arrays.status().message());

  Sample sample;
  sample.arrays.resize(method.getInputCount());
  for (numpy::Array &array : *arrays) {
    runtime::Result<size_t> input = method.findInput(array.name);
    if (!input.ok())
      return emitError(index) << Twine(input.status().message());
    if (hasNaN(array.tensor))
      return emitError(index) << "input \"" << array.name << "\" holds NaN";
    sample.arrays[*input] = std::move(array);
  }
  for (auto [input, array] : llvm::enumerate(sample.arrays)) {
    if (!array.storage.data() && !method.getInput(input).isFixed)
      return emitError(index) << "there is no array for input \""
                              << StringRef(method.getInput(input).name) << '"';
    auto value = runtime::toInputValue(method.getInput(input), array.tensor);
    if (!value.ok())
      return emitError(index) << Twine(value.status().message());
    sample.inputs.push_back(*value);
  }
  return sample;
}

} // namespace mlir::precast
