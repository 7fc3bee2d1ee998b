#ifndef PRECAST_COMPILER_INSPECT_QNNDELEGATES_H
#define PRECAST_COMPILER_INSPECT_QNNDELEGATES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

/// Adds `socs` and `contexts` to the description of a qnn delegate. It needs
/// none of Qualcomm's libraries.
llvm::Error describeQnnDelegate(llvm::ArrayRef<uint8_t> blob,
                                llvm::ArrayRef<uint8_t> data,
                                llvm::json::Object &description);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_INSPECT_QNNDELEGATES_H
