#include "compiler/emit/ObjectWriter.h"

#include "compiler/support/Machines.h"
#include "dialects/program/ProgramOps.h"
#include "runtime/core/Program.h"
#include "runtime/schema/FileLayout.h"
#include "llvm/IR/Mangler.h"
#include "llvm/IR/Module.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"

namespace mlir::precast {

static std::string getSection(const llvm::Triple &triple, bool isCode,
                              StringRef name) {
  if (isCode)
    return ".text";
  if (triple.isOSBinFormatMachO())
    return ".const";
  if (triple.isOSBinFormatCOFF())
    return ".section .rdata,\"dr\"";
  // A linker script can then put the weights in another memory.
  return ".section .rodata." + name.str() + ",\"a\"";
}

/// In assembly, because LLVM would not let a variable's section be executable.
static void addFile(llvm::Module &object, const llvm::TargetMachine &machine,
                    StringRef path, const std::string &name, uint64_t alignment,
                    bool isCode) {
  const llvm::Triple &triple = machine.getTargetTriple();
  std::string symbol, text;
  llvm::raw_string_ostream mangled(symbol), stream(text);
  llvm::Mangler::getNameWithPrefix(mangled, name, machine.createDataLayout());
  stream << getSection(triple, isCode, name) << "\n.p2align "
         << llvm::Log2_64(alignment) << "\n.globl " << symbol << '\n'
         << symbol << ":\n.incbin \"";
  stream.write_escaped(path) << "\"\n";
  if (triple.isOSBinFormatELF())
    stream << ".type " << symbol << ",%object\n.size " << symbol << ",.-"
           << symbol << '\n';
  object.appendModuleInlineAsm(text);
}

/// Firmware's own objects have no such note, and GNU ld warns about a mixture.
static llvm::Error dropStackNote(StringRef bytes, raw_ostream &stream) {
  namespace objcopy = llvm::objcopy;
  auto file =
      llvm::object::createBinary(llvm::MemoryBufferRef(bytes, "object"));
  if (!file)
    return file.takeError();
  objcopy::ConfigManager config;
  llvm::cantFail(config.Common.ToRemove.addMatcher(
      objcopy::NameOrPattern::create(".note.GNU-stack",
                                     objcopy::MatchStyle::Literal,
                                     [](llvm::Error error) { return error; })));
  return objcopy::executeObjcopyOnBinary(config, **file, stream);
}

LogicalResult writeObject(ModuleOp module, StringRef programPath,
                          StringRef weightsPath, const ObjectOptions &options,
                          llvm::raw_pwrite_stream &stream) {
  Location loc = UnknownLoc::get(module.getContext());
  // The linker compares this with the application's way of passing floats.
  bool hasHardFloat = options.triple.getEnvironment() == llvm::Triple::EABIHF;
  std::unique_ptr<llvm::TargetMachine> machine =
      createMachine(options.triple, hasHardFloat ? "+vfp4d16sp" : "", loc);
  if (!machine)
    return failure();

  uint64_t codeAlignment = 0;
  for (auto delegate : module.getOps<program::DelegateOp>())
    codeAlignment =
        std::max(codeAlignment, delegate.getCodeAlignment().value_or(0));
  llvm::LLVMContext context;
  llvm::Module object(options.prefix, context);
  addFile(object, *machine, programPath, options.prefix + "_program",
          std::max<uint64_t>(codeAlignment, runtime::kProgramAlignment),
          /*isCode=*/codeAlignment > 0);
  if (options.holdsWeights)
    addFile(object, *machine, weightsPath, options.prefix + "_weights",
            ::precast::schema::kTensorAlignment, /*isCode=*/false);
  if (!options.triple.isOSBinFormatELF() || !options.triple.isOSUnknown())
    return emitObjectFile(object, *machine, stream, loc);
  SmallString<0> bytes;
  llvm::raw_svector_ostream buffer(bytes);
  if (failed(emitObjectFile(object, *machine, buffer, loc)))
    return failure();
  if (llvm::Error error = dropStackNote(bytes, stream))
    return emitError(loc) << llvm::toString(std::move(error));
  return success();
}

} // namespace mlir::precast
