#include "compiler/report/Report.h"

#include "compiler/inspect/Inspect.h"
#include "compiler/report/Measurements.h"
#include "compiler/report/Steps.h"
#include "compiler/support/Diagnostics.h"
#include "compiler/support/Json.h"
#include "compiler/support/PendingFile.h"
#include "runtime/extensions/LoadedProgram.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::precast {

namespace json = llvm::json;
namespace runtime = ::precast::runtime;

static constexpr char kPage[] =
#include "compiler/report/Page.inc"
    ;
static constexpr char kStyle[] =
#include "compiler/report/Style.inc"
    ;
static constexpr char kScripts[] =
#include "compiler/report/Scripts.inc"
    ;

/// Only a `<` could end the element that holds it, and JSON has one only in a
/// string.
static void printInScript(const json::Value &data, raw_ostream &stream) {
  std::string text;
  llvm::raw_string_ostream(text) << data;
  llvm::interleave(llvm::split(text, '<'), stream, "\\u003c");
}

static void printPage(const json::Value &data, raw_ostream &stream) {
  StringRef rest = kPage;
  auto printUpTo = [&](StringRef marker) -> raw_ostream & {
    auto [before, after] = rest.split(marker);
    rest = after;
    return stream << before;
  };
  printUpTo("@STYLE@") << kStyle;
  printInScript(data, printUpTo("@DATA@"));
  printUpTo("@SCRIPTS@") << kScripts << rest;
}

static LogicalResult checkOutput(const ReportOptions &options, Location loc) {
  SmallVector<std::string> read = {options.program,
                                   runtime::findWeightsPath(options.program)};
  llvm::append_range(read, options.profiles);
  llvm::append_range(read, options.comparisons);
  for (const std::string &path : read)
    if (llvm::sys::fs::equivalent(path, options.output))
      return emitError(loc) << "writing " << options.output
                            << " would replace an input; choose another name";
  return success();
}

LogicalResult writeReport(const ReportOptions &options,
                          raw_ostream &diagnostics) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  UserDiagnosticHandler handler(&context, diagnostics);
  Location loc = UnknownLoc::get(&context);
  llvm::Expected<json::Object> data = describeProgram(options.program);
  if (!data)
    return emitError(loc) << llvm::toString(data.takeError());
  auto loaded = runtime::LoadedProgram::fromFile(options.program);
  if (!loaded.ok())
    return emitError(loc) << Twine(loaded.status().message());

  (*data)["name"] = toJsonText(llvm::sys::path::filename(options.program));
  json::Array &methods = *data->getArray("methods");
  for (auto [index, method] : llvm::enumerate(methods))
    describeSteps(loaded->get(), loaded->get().getMethod(index),
                  *method.getAsObject());
  for (const std::string &path : options.profiles)
    if (failed(addProfile(path, methods, loc)))
      return failure();
  for (const std::string &path : options.comparisons)
    if (failed(addComparison(path, methods, loc)))
      return failure();

  PendingFile page(options.output, &context);
  if (failed(checkOutput(options, loc)) || failed(page.open()))
    return failure();
  printPage(std::move(*data), page.getStream());
  return success(succeeded(page.close()) && succeeded(page.move()));
}

} // namespace mlir::precast
