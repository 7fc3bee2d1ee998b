#include "compiler/backends/cpu/Linker.h"

#include "compiler/support/TemporaryFolder.h"
#include "lld/Common/Driver.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/SaveAndRestore.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

namespace mlir::precast::cpu {

static constexpr StringLiteral kScript = R"(
SECTIONS {
  .text 0 : { *(.text .text.* .rodata .rodata.*) }
  .relocations : { *(.rela.dyn) }
  .writable : { *(.data .data.* .bss .bss.* .got .got.*) }
  /DISCARD/ : {
    *(.ARM.* .comment .dynamic .dynstr .dynsym .eh_frame .gnu.hash .hash .note.*)
  }
}
)";

static llvm::Error writeFile(StringRef path, StringRef contents) {
  return llvm::writeToOutput(path, [&](raw_ostream &stream) {
    stream << contents;
    return llvm::Error::success();
  });
}

static llvm::Error runLld(ArrayRef<std::string> arguments) {
  // lld keeps its state in globals. It also resets every llvm::cl option.
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  // It would leave the whole process with its own number of threads.
  llvm::SaveAndRestore threads(llvm::parallel::strategy);
  std::string log;
  llvm::raw_string_ostream stream(log);
  auto pointers = llvm::map_to_vector(
      arguments, [](const std::string &each) { return each.c_str(); });
  if (lld::lldMain(pointers, stream, stream, {{lld::Gnu, &lld::elf::link}})
          .retCode != 0)
    return llvm::createStringError(log);
  return llvm::Error::success();
}

static llvm::Expected<LinkedImage> readImage(StringRef path,
                                             ArrayRef<StringRef> entryPoints) {
  auto file = llvm::object::ObjectFile::createObjectFile(path);
  if (!file)
    return file.takeError();

  LinkedImage image;
  for (const llvm::object::SectionRef &section :
       file->getBinary()->sections()) {
    StringRef name = llvm::cantFail(section.getName());
    if (name == ".text")
      llvm::append_range(image.bytes, llvm::cantFail(section.getContents()));
    else if ((name == ".relocations" || name == ".writable") &&
             section.getSize() > 0)
      return llvm::createStringError("the code is not self-contained");
  }
  llvm::StringMap<uint64_t> addresses;
  for (const llvm::object::SymbolRef &symbol : file->getBinary()->symbols())
    addresses[llvm::cantFail(symbol.getName())] =
        llvm::cantFail(symbol.getAddress());
  for (StringRef name : entryPoints)
    image.offsets.push_back(addresses.at(name));
  return image;
}

llvm::Expected<LinkedImage> linkImage(StringRef object,
                                      ArrayRef<StringRef> entryPoints) {
  // lld reads and writes only files.
  llvm::Expected<TemporaryFolder> folder = TemporaryFolder::create();
  if (!folder)
    return folder.takeError();
  std::string input = folder->getFile("kernels.o");
  std::string script = folder->getFile("image.ld");
  std::string output = folder->getFile("image.elf");

  std::vector<std::string> arguments = {
      "ld.lld",      "--pie",     "--no-dynamic-linker", "--gc-sections",
      "--threads=1", "--entry=0", "--script=" + script,  "--output=" + output,
      input};
  for (StringRef name : entryPoints)
    arguments.push_back(("--undefined=" + name).str());

  if (llvm::Error error = writeFile(input, object))
    return error;
  if (llvm::Error error = writeFile(script, kScript))
    return error;
  if (llvm::Error error = runLld(arguments))
    return error;
  return readImage(output, entryPoints);
}

} // namespace mlir::precast::cpu
