#include "compiler/backends/Backend.h"
#include "compiler/inspect/Inspect.h"
#include "compiler/support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace mlir::precast {

namespace json = llvm::json;

/// A summary names this many fallbacks, and `inspect` all of them.
static constexpr size_t kFallbacksInSummary = 5;

static std::string getText(const json::Value &object, StringRef key) {
  return makePrintable(*object.getAsObject()->getString(key));
}

static const json::Array &getList(const json::Value &object, StringRef key) {
  return *object.getAsObject()->getArray(key);
}

static std::string formatBytes(const json::Object &object, StringRef key) {
  double bytes = *object.getNumber(key);
  if (bytes < 1e3)
    return llvm::formatv("{0:F0} bytes", bytes);
  if (bytes < 1e6)
    return llvm::formatv("{0:F1} kB", bytes / 1e3);
  return llvm::formatv("{0:F1} MB", bytes / 1e6);
}

static void printOverview(const json::Object &program, raw_ostream &stream) {
  stream << "flash  " << formatBytes(program, "flash_bytes") << ": "
         << formatBytes(program, "program_bytes") << " of program, "
         << formatBytes(program, "weights_bytes") << " of weights\nRAM    "
         << formatBytes(program, "ram_bytes")
         << " with inputs, outputs and one thread; the arena is "
         << formatBytes(program, "arena_bytes") << ", and needs at least "
         << formatBytes(program, "arena_lower_bound_bytes") << '\n';

  std::map<StringRef, int64_t> ops;
  for (const auto &[backend, count] : *program.getObject("ops"))
    if (*count.getAsInteger() > 0)
      ops[backend] = *count.getAsInteger();
  for (auto [backend, count] : ops) {
    stream << "ops    " << count << " on " << makePrintable(backend);
    if (auto partitions = program.getObject("partitions")->getInteger(backend))
      stream << ", in " << *partitions
             << (*partitions == 1 ? " partition" : " partitions");
    stream << '\n';
  }
  // Rounded down, so that 100% means all.
  if (double count = *program.getNumber("weight_multiplies"); count > 0)
    stream << llvm::formatv(
        "int8   {0:F1}% of {1:N0} multiplications by weights\n",
        std::floor(*program.getNumber("int8_multiply_share") * 1000) / 10,
        *program.get("weight_multiplies")->getAsUINT64());
}

static std::string describeDecliner(const std::string &backend) {
  return backend == kQuantizer ? "not quantized" : "not on " + backend;
}

static void printFallbacks(const json::Object &program, size_t limit,
                           raw_ostream &stream) {
  size_t count = 0;
  for (const json::Value &method : *program.getArray("methods"))
    for (const json::Value &fallback : getList(method, "fallbacks"))
      if (count++ < limit)
        stream << describeDecliner(getText(fallback, "backend")) << ": node \""
               << getText(fallback, "node") << "\" (" << getText(fallback, "op")
               << "): " << getText(fallback, "reason") << '\n';
  if (count > limit)
    stream << "and " << count - limit << " more; see precast inspect\n";
}

static void printPort(StringRef role, const json::Value &port,
                      raw_ostream &stream) {
  stream << "  " << role << " \"" << getText(port, "name")
         << "\": " << getText(port, "type");
  if (const json::Array *shape = port.getAsObject()->getArray("shape")) {
    stream << " [";
    llvm::interleaveComma(*shape, stream, [&](const json::Value &extent) {
      const json::Object *range = extent.getAsObject();
      if (!range) {
        stream << extent;
        return;
      }
      if (std::string symbol = getText(extent, "symbol"); !symbol.empty())
        stream << symbol << '=';
      stream << *range->get("min") << ".." << *range->get("max");
    });
    stream << ']';
  }
  if (const json::Value *scale = port.getAsObject()->get("scale"))
    stream << llvm::formatv(", scale {0:e}, zero point {1}",
                            *scale->getAsNumber(),
                            *port.getAsObject()->get("zero_point"));
  if (const json::Value *fixed = port.getAsObject()->get("fixed"))
    stream << ", fixed at " << *fixed;
  stream << '\n';
}

void printSummary(const json::Object &program, raw_ostream &stream) {
  printOverview(program, stream);
  printFallbacks(program, kFallbacksInSummary, stream);
}

void printDetails(const json::Object &program, raw_ostream &stream) {
  for (const json::Value &method : *program.getArray("methods")) {
    stream << "method " << getText(method, "name") << '\n';
    for (const json::Value &port : getList(method, "inputs"))
      printPort("input ", port, stream);
    for (const json::Value &port : getList(method, "outputs"))
      printPort("output", port, stream);
  }
  for (const json::Value &state : *program.getArray("states"))
    stream << "state  \"" << getText(state, "name")
           << "\": " << formatBytes(*state.getAsObject(), "bytes") << '\n';
  printOverview(program, stream);
  printFallbacks(program, SIZE_MAX, stream);
}

} // namespace mlir::precast
