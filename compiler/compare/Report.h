#ifndef PRECAST_COMPILER_COMPARE_REPORT_H
#define PRECAST_COMPILER_COMPARE_REPORT_H

#include "compiler/compare/LayerErrors.h"
#include "compiler/compare/OutputErrors.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

llvm::json::Object describeComparison(std::string_view method, size_t samples,
                                      ArrayRef<OutputError> outputs,
                                      ArrayRef<LayerError> layers);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_REPORT_H
