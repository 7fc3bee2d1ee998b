#ifndef PRECAST_COMPILER_BACKENDS_QNN_SUPPORTTABLE_H
#define PRECAST_COMPILER_BACKENDS_QNN_SUPPORTTABLE_H

#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::precast::qnn {

/// Prints, as Markdown, each op with the types and ranks that all of `socs`
/// take. They are as `--soc` has them, and a fault goes to `errors`.
llvm::LogicalResult printSupportTable(llvm::StringRef socs,
                                      llvm::raw_ostream &stream,
                                      llvm::raw_ostream &errors);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_SUPPORTTABLE_H
