#include "compiler/import/Dimensions.h"

#include "runtime/extensions/Spelling.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast {

static std::string quoteAll(ArrayRef<std::string> names) {
  return '"' + llvm::join(names, "\", \"") + '"';
}

graph::Extent DimensionBinder::bind(const std::string &symbol) {
  symbols.insert(symbol);
  auto found = options.dims.find(symbol);
  return found == options.dims.end() ? 0
                                     : options.getExtent(symbol, found->second);
}

LogicalResult DimensionBinder::verify(Location loc) const {
  SmallVector<std::string> unknown;
  for (const std::string &name : llvm::make_first_range(options.dims))
    if (!symbols.contains(name) && !optional.count(name))
      unknown.push_back(name);
  if (options.onForeignDim) {
    llvm::for_each(unknown, options.onForeignDim);
  } else if (!unknown.empty()) {
    InFlightDiagnostic error = emitError(loc);
    error << "--dim names " << quoteAll(unknown) << ", but the model's inputs ";
    if (symbols.empty())
      return error << "have no symbolic dimensions";
    return error << "have only " << quoteAll(symbols.getArrayRef())
                 << runtime::suggest(unknown.front(), symbols);
  }

  SmallVector<std::string> open;
  for (const std::string &symbol : symbols)
    if (!options.dims.count(symbol))
      open.push_back(symbol);
  if (open.empty())
    return success();
  InFlightDiagnostic error = emitError(loc);
  error << "the model's inputs leave " << quoteAll(open) << " open; choose "
        << (open.size() == 1 ? "its extent" : "their extents") << " with";
  for (const std::string &symbol : open)
    error << " --dim " << symbol << "=N";
  return error;
}

} // namespace mlir::precast
