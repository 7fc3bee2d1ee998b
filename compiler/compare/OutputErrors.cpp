#include "compiler/compare/OutputErrors.h"

#include "compiler/compare/Reals.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Methods.h"
#include "dialects/graph/States.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast {

/// Whether it comes from ops on images, whose channels were then moved first.
static bool isChannelsFirst(Value value) {
  while (Operation *op = value.getDefiningOp()) {
    if (auto transpose = dyn_cast<graph::TransposeOp>(op))
      return transpose.getPermutation() == ArrayRef<int64_t>{0, 3, 1, 2};
    if (!op->hasTrait<graph::Pointwise>() && !isa<graph::SoftmaxOp>(op))
      break;
    value = op->getOperand(0);
  }
  return false;
}

/// The channels of an image, and otherwise the last axis that offers a choice.
static size_t findClassAxis(Value output) {
  ArrayRef<int64_t> shape = graph::getShape(output);
  if (isChannelsFirst(output) && shape[1] > 1)
    return 1;
  size_t axis = shape.size() - 1;
  while (axis > 0 && shape[axis] == 1)
    --axis;
  return axis;
}

OutputErrors::OutputErrors(func::FuncOp method) {
  for (auto [index, value] :
       llvm::enumerate(method.front().getTerminator()->getOperands())) {
    if (graph::isStateResult(method, index))
      continue;
    Output &output = outputs.emplace_back();
    output.name = graph::getOutputName(method, index);
    output.isReal = holdsReals(value);
    if (output.isReal && !graph::getShape(value).empty())
      output.classAxis = findClassAxis(value);
    output.parts = findParts(value);
  }
  reset();
}

void OutputErrors::reset() {
  for (Output &output : outputs)
    output.tallies.assign(1 + output.parts.sources.size(), {});
}

void OutputErrors::Output::addRow(ArrayRef<double> expected,
                                  ArrayRef<double> actual, size_t first,
                                  size_t length, size_t stride) {
  struct Choice {
    size_t options = 0, expected = 0, actual = 0;
  };
  SmallVector<Choice, 8> choices(tallies.size());
  auto include = [&](size_t tally, size_t index) {
    tallies[tally].sums.add(expected[index], actual[index]);
    Choice &choice = choices[tally];
    if (choice.options == 0 || expected[index] > expected[choice.expected])
      choice.expected = index;
    if (choice.options++ == 0 || actual[index] > actual[choice.actual])
      choice.actual = index;
  };
  for (size_t step = 0; step < length; ++step) {
    size_t index = first + step * stride;
    include(0, index);
    if (!parts.owners.empty())
      include(1 + parts.owners[index], index);
  }
  for (auto [tally, choice] : llvm::zip(tallies, choices))
    if (choice.options > (isReal ? 1 : 0)) {
      ++tally.choices;
      tally.agreements += isReal ? choice.expected == choice.actual
                                 : expected[first] == actual[first];
    }
}

void OutputErrors::Output::add(const runtime::Value &wanted,
                               const runtime::Value &found) {
  std::vector<double> expected = readReals(wanted), actual = readReals(found);
  if (expected.size() != actual.size())
    return tallies.front().sums.add(0, NAN);
  size_t length = 1, stride = 1;
  if (ArrayRef shape(wanted.tensor.extents, wanted.tensor.rank);
      classAxis && *classAxis < shape.size()) {
    length = shape[*classAxis];
    stride = llvm::product_of(shape.drop_front(*classAxis + 1));
  }
  for (size_t block = 0; block < expected.size(); block += length * stride)
    for (size_t offset = 0; offset < stride; ++offset)
      addRow(expected, actual, block + offset, length, stride);
}

void OutputErrors::add(ArrayRef<runtime::Value> expected,
                       ArrayRef<runtime::Value> actual) {
  for (auto [output, wanted, found] : llvm::zip(outputs, expected, actual))
    output.add(wanted, found);
}

OutputError OutputErrors::Tally::summarize(std::string name) const {
  std::optional<double> top1;
  if (choices > 0)
    top1 = double(agreements) / choices;
  return {std::move(name), "", sums.getSqnr(), sums.getCosine(), top1};
}

std::vector<OutputError> OutputErrors::getResults() const {
  std::vector<OutputError> results;
  for (const Output &output : outputs) {
    OutputError &whole =
        results.emplace_back(output.tallies.front().summarize(output.name));
    for (auto [index, source] : llvm::enumerate(output.parts.sources)) {
      std::string name = llvm::formatv("{0}, part {1}", output.name, index + 1);
      if (!source.empty())
        name += " (" + source + ")";
      whole.parts.push_back(output.tallies[index + 1].summarize(name));
      whole.parts.back().source = source;
    }
  }
  return results;
}

OutputError OutputErrors::getWorst() const {
  bool hasReals =
      llvm::any_of(outputs, [](const Output &output) { return output.isReal; });
  std::optional<OutputError> worst;
  auto consider = [&](const OutputError &error) {
    if (!worst || error.sqnr < worst->sqnr)
      worst = error;
  };
  std::vector<OutputError> results = getResults();
  for (auto [output, whole] : llvm::zip(outputs, results))
    if (output.isReal == hasReals) {
      llvm::for_each(whole.parts, consider);
      consider(whole);
    }
  return worst.value_or(Tally().summarize(""));
}

} // namespace mlir::precast
