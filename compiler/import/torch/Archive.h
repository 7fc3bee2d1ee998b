#ifndef PRECAST_COMPILER_IMPORT_TORCH_ARCHIVE_H
#define PRECAST_COMPILER_IMPORT_TORCH_ARCHIVE_H

#include "compiler/import/MappedFile.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast::torch {

/// The zip file that `torch.export.save` writes. Its entries are not
/// compressed, so weights are used where they lie, which libzip has no way to
/// allow.
class Archive {
public:
  static FailureOr<Archive> open(const MappedFile &file,
                                 ErrorEmitter emitError);

  const MappedFile &getFile() const { return file; }

  /// Names leave out the one folder that holds everything.
  bool contains(StringRef name) const { return entries.contains(name); }
  FailureOr<StringRef> read(StringRef name, ErrorEmitter emitError) const;
  FailureOr<llvm::json::Value> readJson(StringRef name,
                                        ErrorEmitter emitError) const;

private:
  struct Entry {
    uint64_t headerOffset;
    uint64_t size;
    bool isCompressed;
  };

  explicit Archive(MappedFile file) : file(std::move(file)) {}

  MappedFile file;
  llvm::StringMap<Entry> entries;
};

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_ARCHIVE_H
