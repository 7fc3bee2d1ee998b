#include "compiler/backends/qnn/SupportTable.h"

#include "compiler/backends/qnn/OpTable.h"
#include "compiler/support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast::qnn {

/// In the order of the bits of `Kinds`.
static constexpr StringLiteral kKindNames[] = {
    "float32", "ufixed8", "sfixed8", "ufixed16", "sfixed16",
    "int32",   "bool",    "int64",   "uint8"};

LogicalResult printSupportTable(StringRef socs, raw_ostream &stream,
                                raw_ostream &errors) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  UserDiagnosticHandler handler(&context, errors);
  FailureOr<Fleet> fleet = Fleet::parse(socs, UnknownLoc::get(&context));
  if (failed(fleet))
    return failure();
  bool hasFloats = llvm::all_of(fleet->socs, std::mem_fn(&Soc::hasFloat16));

  stream << "| Op | Types | Ranks |\n| --- | --- | --- |\n";
  for (const OpRow &row : getRows()) {
    bool converts =
        row.getType() == "Quantize" || row.getType() == "Dequantize";
    unsigned kinds = hasFloats && !converts ? row.kinds : row.kinds & ~Float32;
    std::map<int64_t, SmallVector<StringRef>, std::greater<>> typesOfRank;
    for (auto [bit, name] : llvm::enumerate(kKindNames))
      if (unsigned kind = kinds & 1U << bit)
        typesOfRank[row.getMaxRank(*fleet, kind)].push_back(name);
    for (const auto &[rank, types] : typesOfRank)
      stream << "| " << row.getType() << " | " << llvm::join(types, ", ")
             << " | " << row.minRank << " to " << rank << " |\n";
  }
  return success();
}

} // namespace mlir::precast::qnn
