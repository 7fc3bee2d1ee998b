#include "compiler/backends/Backend.h"
#include "compiler/inspect/Inspect.h"
#include "compiler/support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace mlir::precast {

namespace json = llvm::json;

/// A summary has this many lines of fallbacks, and `inspect` one for each.
static constexpr size_t kFallbacksInSummary = 8;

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
  for (const json::Value &backend : *program.getArray("unmeasured_backends"))
    stream << "       and what " << makePrintable(*backend.getAsString())
           << " needs, which this tool cannot measure\n";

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
  if (*program.getBoolean("cpu_alternative"))
    stream << "       and a CPU alternative, for devices that lack the "
              "delegate\n";
  // Rounded down, so that 100% means all.
  if (double count = *program.getNumber("weight_multiplies"); count > 0)
    stream << llvm::formatv(
        "int8   {0:F1}% of {1:N0} multiplications by weights\n",
        std::floor(*program.getNumber("int8_multiply_share") * 1000) / 10,
        *program.get("weight_multiplies")->getAsUINT64());
}

/// Only a program that was just calibrated has any.
static void printErrors(const json::Object &program, raw_ostream &stream) {
  const json::Array *errors = program.getArray("errors");
  if (!errors)
    return;
  for (const json::Value &error : *errors) {
    const json::Object &fields = *error.getAsObject();
    std::optional<double> sqnr = fields.getNumber("sqnr_db");
    stream << "SQNR   "
           << (sqnr ? llvm::formatv("{0:F1}", *sqnr).str()
                    : getText(error, "sqnr_db"))
           << " dB in the worst output of " << getText(error, "method")
           << ", over " << *fields.get("samples") << " calibration sample(s)\n";
  }
}

static std::string describeDecliner(const std::string &backend) {
  return backend == kQuantizer ? "not quantized" : "not on " + backend;
}

static SmallVector<const json::Value *>
getFallbacks(const json::Object &program) {
  SmallVector<const json::Value *> fallbacks;
  for (const json::Value &method : *program.getArray("methods"))
    for (const json::Value &fallback : getList(method, "fallbacks"))
      fallbacks.push_back(&fallback);
  return fallbacks;
}

/// `count` is how many ops it stands for.
static void printFallback(const json::Value &fallback, size_t count,
                          raw_ostream &stream) {
  stream << describeDecliner(getText(fallback, "backend")) << ": ";
  if (count > 1)
    stream << count << " ops like ";
  stream << "node \"" << getText(fallback, "node") << "\" ("
         << getText(fallback, "op") << "): " << getText(fallback, "reason")
         << '\n';
}

/// One line for the ops whose reasons differ only in numbers, commonest first.
static void printDigest(ArrayRef<const json::Value *> fallbacks,
                        raw_ostream &stream) {
  std::map<std::string, size_t> kinds;
  struct Line {
    size_t first, count;
  };
  SmallVector<Line> lines;
  for (auto [index, fallback] : llvm::enumerate(fallbacks)) {
    std::string kind = getText(*fallback, "reason");
    llvm::erase_if(kind, std::not_fn(llvm::isAlpha));
    auto [entry, isNew] = kinds.try_emplace(
        getText(*fallback, "backend") + ':' + kind, lines.size());
    if (isNew)
      lines.push_back({index, 0});
    ++lines[entry->second].count;
  }
  llvm::sort(lines, [](const Line &lhs, const Line &rhs) {
    return std::pair(rhs.count, lhs.first) < std::pair(lhs.count, rhs.first);
  });
  size_t unseen = fallbacks.size();
  for (auto [first, count] : ArrayRef(lines).take_front(kFallbacksInSummary)) {
    printFallback(*fallbacks[first], count, stream);
    unseen -= count;
  }
  if (unseen > 0)
    stream << "and " << unseen << " more; ";
  stream << "see precast inspect for each\n";
}

/// What the delegates were compiled for, where their backend says.
static void printDelegates(const json::Object &program, raw_ostream &stream) {
  for (auto [index, delegate] :
       llvm::enumerate(*program.getArray("delegates"))) {
    const json::Array *socs = delegate.getAsObject()->getArray("socs");
    if (!socs)
      continue;
    stream << "delegate " << index << ": " << getText(delegate, "backend")
           << " for ";
    llvm::interleaveComma(*socs, stream, [&](const json::Value &soc) {
      stream << makePrintable(*soc.getAsString());
    });
    const json::Array &contexts = getList(delegate, "contexts");
    stream << (contexts.empty() ? ", with no stored context\n" : "\n");
    for (const json::Value &context : contexts) {
      const json::Object &fields = *context.getAsObject();
      stream << "  context for " << getText(context, "soc") << ": "
             << formatBytes(fields, "bytes") << ", SDK "
             << getText(context, "sdk_version") << ", "
             << *fields.get("vtcm_mb") << " MB of VTCM, finalization level "
             << *fields.get("finalization_level") << '\n';
    }
  }
}

static void printPort(StringRef role, const json::Value &port,
                      raw_ostream &stream) {
  stream << role << " \"" << getText(port, "name")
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
      if (const json::Array *values = range->getArray("values"))
        llvm::interleave(*values, stream, "|");
      else
        stream << *range->get("min") << ".." << *range->get("max");
    });
    stream << ']';
  }
  if (port.getAsObject()->get("pixel_format"))
    stream << ", " << getText(port, "pixel_format") << " frames";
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
  printErrors(program, stream);
  SmallVector<const json::Value *> fallbacks = getFallbacks(program);
  if (fallbacks.size() > kFallbacksInSummary)
    return printDigest(fallbacks, stream);
  for (const json::Value *fallback : fallbacks)
    printFallback(*fallback, 1, stream);
}

void printDetails(const json::Object &program, raw_ostream &stream) {
  for (const json::Value &method : *program.getArray("methods")) {
    stream << "method " << getText(method, "name") << '\n';
    for (const json::Value &port : getList(method, "inputs"))
      printPort("  input ", port, stream);
    for (const json::Value &port : getList(method, "outputs"))
      printPort("  output", port, stream);
  }
  for (const json::Value &state : *program.getArray("states"))
    if (state.getAsObject()->get("type"))
      printPort("state ", state, stream);
    else
      stream << "state  \"" << getText(state, "name")
             << "\": " << formatBytes(*state.getAsObject(), "bytes") << '\n';
  printOverview(program, stream);
  printDelegates(program, stream);
  for (const json::Value *fallback : getFallbacks(program))
    printFallback(*fallback, 1, stream);
}

} // namespace mlir::precast
