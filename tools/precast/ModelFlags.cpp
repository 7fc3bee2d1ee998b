#include "tools/precast/ModelFlags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace mlir::precast {

using llvm::StringRef;

ModelFile splitMethod(const std::string &argument) {
  auto [name, path] = StringRef(argument).split('=');
  bool isName = !name.empty() && !llvm::isDigit(name.front()) &&
                llvm::all_of(name, [](char each) {
                  return llvm::isAlnum(each) || each == '_';
                });
  if (!isName || path.empty() || llvm::sys::fs::exists(argument))
    return {"", argument};
  return {name.str(), path.str()};
}

static void setModels(const std::vector<std::string> &arguments,
                      ModelOptions &options) {
  std::set<std::string> methods;
  for (const std::string &argument : arguments) {
    std::string method =
        options.files.emplace_back(splitMethod(argument)).method;
    if (method.empty())
      method = kDefaultMethod;
    if (!methods.insert(method).second)
      throw CLI::ValidationError(
          "MODEL",
          llvm::formatv(
              "two models are the method {0}; name each, as in NAME={1}",
              method, argument)
              .str());
  }
}

static void addDim(const std::string &argument, ModelOptions &options) {
  auto [name, text] = StringRef(argument).rsplit('=');
  std::set<DimRange> extents;
  llvm::SmallVector<StringRef> items;
  text.split(items, ',');
  for (StringRef item : items) {
    auto [first, last] = item.split("..");
    int64_t low = 0, high = 0;
    if (name.empty() || first.getAsInteger(10, low) ||
        (item.contains("..") ? last : first).getAsInteger(10, high) ||
        low < 0 || high < std::max<int64_t>(low, 1))
      throw CLI::ValidationError("expected NAME=N, NAME=N,N,N or "
                                 "NAME=LO..HI with positive numbers, "
                                 "found " +
                                 argument);
    extents.emplace(low, high);
  }
  std::vector<DimRange> list(extents.begin(), extents.end());
  if (options.dims.try_emplace(name.str(), list).first->second != list)
    throw CLI::ValidationError(name.str() + " is given twice");
}

static void addState(const std::string &argument, ModelOptions &options) {
  auto [past, present] = StringRef(argument).split('=');
  if (past.empty() || present.empty() || past.count('*') > 1 ||
      past.count('*') != present.count('*'))
    throw CLI::ValidationError("--state", "expected INPUT=OUTPUT, with one * "
                                          "in both or in neither, found " +
                                              argument);
  options.states.push_back({past.str(), present.str()});
}

void declareModelFlags(CLI::App &command, ModelOptions &options,
                       bool takesSeveral) {
  command
      .add_option_function<std::vector<std::string>>(
          "MODEL",
          [&](const std::vector<std::string> &arguments) {
            setModels(arguments, options);
          },
          "An .onnx or .pt2 file, or .mlir text; NAME=MODEL names its method")
      ->expected(1, takesSeveral ? -1 : 1)
      ->allow_extra_args(takesSeveral)
      ->required();
  command
      .add_option("--dim",
                  "The extent of a symbolic dimension, a range LO..HI, or "
                  "several to have a variant for each; may be repeated")
      ->option_text("NAME=N,...")
      ->take_all()
      ->each([&](const std::string &argument) { addDim(argument, options); });
  command
      .add_option("--state", "Keep this output as the next run's input; * "
                             "stands for any text; may be repeated")
      ->option_text("INPUT=OUTPUT")
      ->take_all()
      ->each([&](const std::string &argument) { addState(argument, options); });
  command
      .add_option("--output", options.outputTensors,
                  "Cut the model at this tensor; may be repeated")
      ->option_text("TENSOR")
      ->allow_extra_args(false);
}

} // namespace mlir::precast
