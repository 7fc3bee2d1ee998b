#ifndef PRECAST_COMPILER_BACKENDS_CPU_LINKER_H
#define PRECAST_COMPILER_BACKENDS_CPU_LINKER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::precast::cpu {

/// Code and constants that import nothing and need no relocation.
struct LinkedImage {
  std::vector<uint8_t> bytes;
  /// Where each entry point starts.
  std::vector<uint64_t> offsets;
};

/// Links an ELF object with lld, in this process.
llvm::Expected<LinkedImage> linkImage(StringRef object,
                                      ArrayRef<StringRef> entryPoints);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_LINKER_H
