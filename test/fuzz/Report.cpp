// A program, its weights, and JSON measured on it, for `inspect` and `report`.

#include "compiler/report/Report.h"
#include "test/fuzz/Repair.h"

namespace precast::fuzz {

static std::string_view toText(const runtime::Buffer &bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

void test(std::string_view input) {
  ProgramFiles files(input);
  files.repair();
  mlir::precast::ReportOptions options;
  options.program = writeScratchFile("model.precast", toText(files.program));
  writeScratchFile("model.weights", toText(files.weights));
  options.output = getScratchPath("report.html");
  takePart(input);
  takePart(input);
  if (!input.empty())
    (input.find("profile") != std::string_view::npos ? options.profiles
                                                     : options.comparisons)
        .push_back(writeScratchFile("measured.json", input));
  std::ignore = mlir::precast::writeReport(options, llvm::nulls());
}

} // namespace precast::fuzz
