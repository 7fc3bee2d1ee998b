#ifndef PRECAST_TEST_FUZZ_COMPILING_H
#define PRECAST_TEST_FUZZ_COMPILING_H

#include "compiler/pipeline/Compile.h"
#include "test/fuzz/Fuzz.h"

namespace precast::fuzz {

/// For a quick compile, with no machine code.
inline mlir::precast::CompileOptions getOptions(const std::string &model) {
  mlir::precast::CompileOptions options;
  options.models.files = {{"", model}};
  options.output = getScratchPath("model.precast");
  options.target = "portable";
  options.summarizes = false;
  return options;
}

/// What it printed.
inline std::string compile(const mlir::precast::CompileOptions &options) {
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  bool isDone = llvm::succeeded(mlir::precast::compile(options, stream));
  expect(isDone || messages.find("error: ") != std::string::npos,
         "a refusal has a message");
  return messages;
}

} // namespace precast::fuzz

#endif // PRECAST_TEST_FUZZ_COMPILING_H
