#include "compiler/backends/qnn/Soc.h"

#include "compiler/backends/qnn/OpTable.h"
#include "compiler/support/Json.h"
#include "dialects/graph/Types.h"
#include "runtime/extensions/Spelling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::precast::qnn {

namespace json = llvm::json;

static constexpr StringRef kDefaultSoc = "SM8650";

std::vector<Soc> getKnownSocs() {
  // name, model, HTP, VTCM, fp16, 16-bit weights, LPBQ
  std::vector<Soc> socs = {
      {"SM8350", 30, 68, 4, false, false, false},
      {"SM8450", 36, 69, 8, true, false, true},
      {"SM8550", 43, 73, 8, true, true, true},
      {"SM8650", 57, 75, 8, true, true, true},
      {"SM8750", 69, 79, 8, true, true, true},
      {"SM8850", 87, 81, 8, true, true, true},
  };
  for (Soc &soc : socs) {
    // Most ops are refused above this, at least for some type.
    soc.maxRank = 4;
    for (const char *op :
         {"Concat", "Convert", "Dequantize", "ElementWiseAdd",
          "ElementWiseDivide", "ElementWiseMultiply", "ElementWiseSelect",
          "ElementWiseSubtract", "Gather", "Pad", "Quantize", "Reshape",
          "StridedSlice", "Transpose"})
      soc.rankLimits[op] = 5;
    // It takes 4, and then gives wrong values for many shapes.
    soc.rankLimits["RmsNorm"] = 2;
  }
  return socs;
}

int64_t Soc::getMaxRank(StringRef op) const {
  auto limit = rankLimits.find(op);
  return limit == rankLimits.end() ? maxRank : limit->second;
}

std::string Soc::describe() const {
  return name + " (HTP V" + std::to_string(architecture) + ")";
}

static FailureOr<Soc> findKnownSoc(StringRef name, Location loc) {
  std::vector<Soc> known = getKnownSocs();
  for (const Soc &soc : known)
    if (name.equals_insensitive(soc.name))
      return soc;
  auto names = llvm::map_range(known, [](const Soc &soc) { return soc.name; });
  return emitError(loc) << "unknown SoC \"" << name
                        << "\"; there are: " << llvm::join(names, ", ")
                        << ", and any that a .json profile describes"
                        << runtime::suggest(name, names);
}

static bool readCount(const json::Value &value, int64_t highest,
                      int64_t &count) {
  count = value.getAsInteger().value_or(0);
  return count >= 1 && count <= highest;
}

/// What the value should have been, or nothing.
static StringRef readField(StringRef key, const json::Value &value, Soc &soc) {
  constexpr auto kMaxRank = static_cast<int64_t>(runtime::kMaxRank);
  static_assert(kMaxRank == 8, "the messages say so");
  if (key == "name" || key == "like") {
    StringRef name = value.getAsString().value_or("").trim(' ');
    if (key == "name")
      soc.name = name;
    return name.empty() || name.contains(',') ||
                   !llvm::all_of(name, llvm::isPrint)
               ? "a name in ASCII, without commas"
               : "";
  }
  if (key == "max_rank")
    return readCount(value, kMaxRank, soc.maxRank) ? "" : "from 1 to 8";
  if (key == "rank_limits") {
    const json::Object *limits = value.getAsObject();
    return limits && llvm::all_of(*limits,
                                  [&](const auto &limit) {
                                    return readCount(
                                        limit.second, kMaxRank,
                                        soc.rankLimits[limit.first.str()]);
                                  })
               ? ""
               : "an object that gives ops a rank from 1 to 8";
  }
  if (int64_t *count = llvm::StringSwitch<int64_t *>(key)
                           .Case("model", &soc.model)
                           .Case("architecture", &soc.architecture)
                           .Case("vtcm_mb", &soc.vtcmMb)
                           .Default(nullptr))
    return readCount(value, INT32_MAX, *count) ? "" : "a positive integer";
  if (bool *flag =
          llvm::StringSwitch<bool *>(key)
              .Case("has_float16", &soc.hasFloat16)
              .Case("has_16_bit_weights", &soc.has16BitWeights)
              .Case("has_blockwise_expansion", &soc.hasBlockwiseExpansion)
              .Default(nullptr)) {
    *flag = value.getAsBoolean().value_or(false);
    return value.getAsBoolean().has_value() ? "" : "true or false";
  }
  return "left out, as a profile has no such key";
}

static FailureOr<Soc> readProfile(StringRef path, Location loc) {
  FailureOr<json::Value> root = readJsonFile(path, loc);
  if (failed(root))
    return failure();
  const json::Object *fields = root->getAsObject();
  if (!fields || !fields->get("name") || !fields->get("model") ||
      !fields->getString("like"))
    return emitError(loc)
           << path
           << ": a SoC's profile is an object with at least a \"name\", "
              "QNN's \"model\" number, and the SoC that it is \"like\"";
  FailureOr<Soc> soc = findKnownSoc(*fields->getString("like"), loc);
  if (failed(soc))
    return failure();
  for (const auto &[key, value] : *fields)
    if (StringRef expected = readField(key, value, *soc); !expected.empty())
      return emitError(loc) << path << ": expected \"" << StringRef(key)
                            << "\" to be " << expected;
  auto ops = llvm::map_to_vector(getRows(), std::mem_fn(&OpRow::getType));
  for (const std::string &op : llvm::make_first_range(soc->rankLimits))
    if (!llvm::is_contained(ops, op))
      return emitError(loc) << path << ": \"rank_limits\" names \"" << op
                            << "\", which is not an op that is delegated"
                            << runtime::suggest(op, ops);
  return soc;
}

FailureOr<Fleet> Fleet::parse(StringRef list, Location loc) {
  Fleet fleet;
  llvm::StringSet<> names;
  for (StringRef entry : llvm::split(list.empty() ? kDefaultSoc : list, ',')) {
    entry = entry.trim();
    FailureOr<Soc> soc = entry.ends_with_insensitive(".json")
                             ? readProfile(entry, loc)
                             : findKnownSoc(entry, loc);
    if (failed(soc))
      return failure();
    if (!names.insert(soc->name).second)
      return emitError(loc) << "the SoC " << soc->name << " is listed twice";
    fleet.socs.push_back(std::move(*soc));
  }
  return fleet;
}

int64_t Fleet::getMaxRank(StringRef op) const {
  int64_t limit = runtime::kMaxRank;
  for (const Soc &soc : socs)
    limit = std::min(limit, soc.getMaxRank(op));
  return limit;
}

bool Fleet::have16BitWeights() const {
  return llvm::all_of(socs, std::mem_fn(&Soc::has16BitWeights));
}

} // namespace mlir::precast::qnn
