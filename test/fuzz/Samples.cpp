// An input list, or any other file of samples, and the EXIF data of a picture.

#include "compiler/samples/Samples.h"
#include "compiler/samples/Orientation.h"
#include "mlir/IR/Diagnostics.h"
#include "runtime/extensions/LoadedProgram.h"
#include "test/fuzz/Fuzz.h"

namespace precast::fuzz {

using mlir::precast::Samples;

static void read(const std::string &path, const runtime::Method &method) {
  static mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  bool hasMessage = false;
  mlir::ScopedDiagnosticHandler handler(
      &context, [&](mlir::Diagnostic &) { hasMessage = true; });
  llvm::FailureOr<Samples> samples =
      Samples::open({path}, method, mlir::UnknownLoc::get(&context));
  bool isRead = llvm::succeeded(samples);
  for (size_t index = 0; isRead && index < std::min<size_t>(samples->size(), 8);
       ++index)
    isRead = llvm::succeeded(samples->read(index, method));
  expect(isRead || hasMessage, "a refusal has a message");
}

void test(std::string_view input) {
  static const runtime::Result<runtime::LoadedProgram> programs[] = {
      runtime::LoadedProgram::fromFile(getFrozenPath("portable.precast")),
      runtime::LoadedProgram::fromFile(getFrozenPath("ranges.precast"))};
  mlir::precast::samples::Orientation::read(input);
  std::string path = writeScratchFile("list.txt", takePart(input));
  writeScratchFile("a.raw", takePart(input));
  writeScratchFile("b.npy", takePart(input));
  for (const auto &program : programs) {
    expect(program.ok(), program.status().message());
    read(path, program->get().getMethod(0));
  }
}

} // namespace precast::fuzz
