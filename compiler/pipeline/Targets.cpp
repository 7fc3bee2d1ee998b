#include "compiler/pipeline/Targets.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Target.h"
#include "compiler/backends/qnn/Soc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::precast {

/// After a target, this asks for no machine code.
static constexpr StringLiteral kPortableSuffix = "+portable";

bool isPortable(StringRef target) {
  return target == kPortable || target.ends_with(kPortableSuffix);
}

std::string checkTarget(const std::string &target) {
  if (StringRef system = target; system.consume_back(kPortableSuffix))
    return cpu::getTriple(system).getArch() == llvm::Triple::UnknownArch
               ? '"' + system.str() + "\" is neither a target nor a triple"
               : "";
  if (target == kPortable)
    return "";
  return llvm::toString(cpu::parseTargets(target).takeError());
}

void printTargets(raw_ostream &stream) {
  stream << "For --target, which also takes TRIPLE+FEATURE:\n  host, which is "
         << cpu::resolveHost("host") << "\n  " << kPortable << '\n';
  for (StringRef name : cpu::getTargetNames())
    stream << "  " << name << '\n';
  stream << "For --soc, which also takes a .json profile:\n";
  for (const qnn::Soc &soc : qnn::getKnownSocs())
    stream << "  " << soc.describe() << '\n';
}

/// The one system that all the targets are for.
static FailureOr<llvm::Triple> getObjectTriple(StringRef target, Location loc) {
  if (target == kPortable)
    return llvm::Triple(llvm::sys::getProcessTriple());
  if (target.consume_back(kPortableSuffix))
    return cpu::getTriple(target);
  auto targets = cpu::parseTargets(target);
  if (!targets)
    return emitError(loc) << llvm::toString(targets.takeError());
  for (const cpu::Target &each : *targets)
    if (each.triple != targets->front().triple)
      return emitError(loc) << "an object is for one system, but " << each.name
                            << " and " << targets->front().name << " differ";
  return llvm::Triple(targets->front().triple);
}

static bool isIdentifierPart(char character) {
  return llvm::isAlnum(character) || character == '_';
}

FailureOr<EmitOptions> getEmitOptions(const CompileOptions &options,
                                      Location loc) {
  EmitOptions result{options.output, std::nullopt, options.maxRam,
                     options.maxFlash};
  if (options.output.empty())
    return emitError(loc) << "the program needs a name";
  if (options.emit != "object")
    return result;
  FailureOr<llvm::Triple> triple = getObjectTriple(options.target, loc);
  if (failed(triple))
    return failure();
  if (!triple->isLittleEndian() ||
      !llvm::is_contained(
          {llvm::Triple::ELF, llvm::Triple::MachO, llvm::Triple::COFF},
          triple->getObjectFormat()))
    return emitError(loc)
           << "no object can be written for " << options.target
           << ": it must be a little-endian system with ELF, Mach-O or COFF";
  std::string prefix = options.symbolPrefix;
  if (prefix.empty()) {
    prefix = llvm::sys::path::stem(options.output);
    std::replace_if(prefix.begin(), prefix.end(), std::not_fn(isIdentifierPart),
                    '_');
  }
  if (prefix.empty() || !llvm::isAlpha(prefix.front()) ||
      !llvm::all_of(prefix, isIdentifierPart))
    return emitError(loc)
           << '"' << prefix
           << "\" cannot start a C name; choose a --symbol-prefix";
  result.object = ObjectOptions{*triple, prefix, !options.externalWeights};
  if (llvm::count(getOutputPaths(result), options.output) > 1)
    return emitError(loc) << "the object would replace its own header or "
                             "weights; choose another name with -o";
  return result;
}

} // namespace mlir::precast
