// No text from the model is written here: the runtime gives its names.

#include "compiler/emit/HeaderWriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast {

static constexpr char kOpening[] = R"(

#ifndef {0}_PRECAST_H
#define {0}_PRECAST_H

#include <stdint.h>

#define {0}_PROGRAM_BYTES {1}u
#define {0}_WEIGHTS_BYTES {2}u

/* Enough for a session with one thread. It must be aligned to 64 bytes. */
#define {0}_SESSION_BYTES {3}u
)";

static constexpr char kSymbols[] = R"(
#ifdef __cplusplus
extern "C" {{
#endif

/* Load it from here, never from a copy: its code runs where it lies. */
extern const uint8_t {0}_program[{1}_PROGRAM_BYTES];
)";

static constexpr char kClosing[] = R"(
#ifdef __cplusplus
}
#endif

#endif
)";

static uint64_t getSize(const llvm::json::Object &object, StringRef key) {
  return *object.get(key)->getAsUINT64();
}

static void writePortSizes(const llvm::json::Object &method, StringRef macro,
                           raw_ostream &stream) {
  stream << "\n/* The tensors of the first method, by position. */\n";
  for (StringRef role : {"inputs", "outputs"})
    for (auto [index, port] : llvm::enumerate(*method.getArray(role)))
      if (port.getAsObject()->get("bytes"))
        stream << llvm::formatv("#define {0}_{1}{2}_BYTES {3}u\n", macro,
                                role.drop_back().upper(), index,
                                getSize(*port.getAsObject(), "bytes"));
}

static void writeKernels(const llvm::json::Array &names, StringRef macro,
                         raw_ostream &stream) {
  stream << "\n/* The portable kernels that it needs, for an Environment. */\n"
         << "#define " << macro << "_KERNEL_COUNT " << names.size() << '\n'
         << "#define " << macro << "_KERNELS";
  for (const llvm::json::Value &name : names)
    stream << " \\\n  precast::kernels::k"
           << llvm::convertToCamelFromSnakeCase(*name.getAsString(), true)
           << ',';
  stream << '\n';
}

void writeHeader(const llvm::json::Object &program,
                 const ObjectOptions &options, raw_ostream &stream) {
  std::string macro = StringRef(options.prefix).upper();
  stream << kHeaderTitle
         << llvm::formatv(kOpening, macro, getSize(program, "program_bytes"),
                          getSize(program, "weights_bytes"),
                          getSize(program, "session_bytes"));
  writePortSizes(*program.getArray("methods")->front().getAsObject(), macro,
                 stream);
  writeKernels(*program.getArray("portable_kernels"), macro, stream);
  stream << llvm::formatv(kSymbols, options.prefix, macro);
  if (options.holdsWeights)
    stream << llvm::formatv(
        "extern const uint8_t {0}_weights[{1}_WEIGHTS_BYTES];\n",
        options.prefix, macro);
  stream << kClosing;
}

} // namespace mlir::precast
