#include "compiler/pipeline/FileLedger.h"

#include "compiler/emit/HeaderWriter.h"
#include "compiler/export/ExportAimet.h"
#include "compiler/quantize/RecipeArrays.h"
#include "compiler/quantize/RecipeFile.h"
#include "compiler/support/Paths.h"
#include "runtime/platform/LfsPointer.h"
#include "runtime/schema/FileLayout.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace mlir::precast {

namespace sys = llvm::sys;

/// Even if it does not exist yet.
static bool isSameFile(const std::string &path, const std::string &other) {
  return path == other || sys::fs::equivalent(path, other) ||
         (sys::path::filename(path) == sys::path::filename(other) &&
          sys::fs::equivalent(getFolderOf(path), getFolderOf(other)));
}

/// Whether there is a file, with contents that no compile wrote.
static bool isForeign(const std::string &path) {
  if (!sys::fs::is_regular_file(path))
    return false;
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  StringRef bytes = file ? (*file)->getBuffer() : "";
  const auto &magic = ::precast::schema::kWeightsMagic;
  return !bytes.empty() && !runtime::isLfsPointer(bytes) &&
         !bytes.starts_with({magic, sizeof(magic)}) &&
         !bytes.starts_with(kHeaderTitle) && !holdsSavedLayers(path);
}

FileLedger::FileLedger(const CompileOptions &options,
                       std::vector<std::string> emitted)
    : written(std::move(emitted)) {
  // Beside an earlier program they are its weights, however damaged.
  if (options.emit == "object" || !sys::fs::exists(options.output))
    derived.assign(written.begin() + 1, written.end());
  const QuantizeOptions &quantize = options.quantize;
  for (const ModelFile &file : options.models.files)
    addModelFile(file.path);
  addModelFile(options.aimetEncodings);
  addSampleFile(quantize.calibration.path);
  for (const std::string &path :
       llvm::make_second_range(quantize.methodSamples))
    addSampleFile(path);
  for (const std::string &soc : options.socs)
    if (sys::fs::is_regular_file(soc))
      add(soc, "a SoC's profile");
  // Encodings may be read, raised and saved in place.
  if (!quantize.encodings.empty()) {
    StringRef role = isSameFile(quantize.encodings, quantize.saveEncodings)
                         ? ""
                         : "the encodings";
    add(quantize.encodings, role);
    add(getRecipeArraysPath(quantize.encodings), role);
  }

  for (const std::string &path :
       {options.emitQdq, options.depfile, options.reproducer})
    if (!path.empty())
      written.push_back(path);
  if (!quantize.saveEncodings.empty()) {
    derived.push_back(getRecipeArraysPath(quantize.saveEncodings));
    written.insert(written.end(), {quantize.saveEncodings, derived.back()});
  }
  if (!quantize.exportAimet.empty())
    written.insert(
        written.end(),
        {quantize.exportAimet, getAimetEncodingsPath(quantize.exportAimet)});
}

void FileLedger::add(const std::string &path, StringRef role) {
  if (!path.empty())
    read.try_emplace(path, role);
}

LogicalResult FileLedger::verify(Location loc) const {
  for (const std::string &path : written) {
    auto isSame = [&](const std::string &other) {
      return isSameFile(path, other);
    };
    StringRef victim =
        llvm::count_if(written, isSame) > 1 ? "another output" : "";
    for (const auto &[other, role] : read)
      if (!role.empty() && isSame(other))
        victim = role;
    if (victim.empty() && llvm::is_contained(derived, path) && isForeign(path))
      victim = "a file that is not Precast's";
    if (!victim.empty())
      return emitError(loc) << "writing " << path << " would replace " << victim
                            << "; choose another name";
  }
  return success();
}

/// As Make and Ninja both read it. Backslashes are plain, but for those before
/// a blank.
static void printEscaped(StringRef path, raw_ostream &stream) {
  size_t backslashes = 0;
  for (char character : path) {
    if (character == ' ')
      stream << std::string(backslashes + 1, '\\');
    else if (character == '#' || character == ':')
      stream << '\\';
    else if (character == '$')
      stream << '$';
    stream << character;
    backslashes = character == '\\' ? backslashes + 1 : 0;
  }
}

LogicalResult FileLedger::writeRule(PendingFile &file, Location loc) const {
  SmallVector<StringRef> paths = {written.front()};
  for (const std::string &path : llvm::make_first_range(read))
    if (sys::fs::exists(path))
      paths.push_back(path);
  for (StringRef path : paths)
    if (path.find_first_of("\n\r\t") != StringRef::npos || path.ends_with("\\"))
      return emitError(loc) << "--depfile cannot name \"" << path
                            << "\", which Make's syntax has no way to write";
  if (failed(file.open()))
    return failure();
  raw_ostream &stream = file.getStream();
  printEscaped(paths.front(), stream);
  stream << ':';
  for (StringRef path : ArrayRef(paths).drop_front())
    printEscaped(path, stream << " \\\n  ");
  stream << '\n';
  // Without a rule for each, Make would stop once one has been deleted.
  for (StringRef path : ArrayRef(paths).drop_front()) {
    printEscaped(path, stream);
    stream << ":\n";
  }
  return file.close();
}

} // namespace mlir::precast
