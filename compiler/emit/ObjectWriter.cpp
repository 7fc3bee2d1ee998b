#include "compiler/emit/ObjectWriter.h"

#include "compiler/support/Machines.h"
#include "dialects/program/ProgramOps.h"
#include "runtime/core/Program.h"
#include "runtime/schema/FileLayout.h"
#include "llvm/IR/Mangler.h"
#include "llvm/IR/Module.h"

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
  return emitObjectFile(object, *machine, stream, loc);
}

} // namespace mlir::precast
