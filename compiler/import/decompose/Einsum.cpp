#include "compiler/import/decompose/Einsum.h"

#include "compiler/import/decompose/Axes.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

namespace {

/// A character for each axis. Those of an ellipsis are digits, which count from
/// its last axis so that ellipses of different lengths broadcast.
using Labels = std::string;

struct Equation {
  SmallVector<Labels> inputs;
  Labels output;
};

struct Term {
  Value value;
  Labels labels;
};

class Contractor {
public:
  explicit Contractor(graph::Builder &builder) : builder(builder) {}

  LogicalResult bindExtents(const Term &term);
  Extents measure(StringRef labels) const;
  /// Drops the axes of extent 1, which broadcast, and takes any diagonals.
  Term simplify(const Term &term);
  Term sumAllBut(const Term &term, StringRef kept);
  Term multiply(Term lhs, Term rhs, StringRef kept);
  /// Gives each group of labels one axis. The groups have all the term's
  /// labels.
  Value arrange(const Term &term, ArrayRef<Labels> groups);

private:
  graph::Builder &builder;
  std::map<char, Extent> extents;
};

} // namespace

static Labels keepShared(StringRef labels, StringRef others) {
  auto kept = llvm::make_filter_range(
      labels, [&](char label) { return others.contains(label); });
  return {kept.begin(), kept.end()};
}

static Labels dropShared(StringRef labels, StringRef others) {
  Labels kept = labels.str();
  llvm::erase_if(kept, [&](char label) { return others.contains(label); });
  return kept;
}

/// Nothing if `text` has more than letters and one ellipsis.
static std::optional<Labels> parseLabels(StringRef text, size_t ellipsisRank) {
  auto [before, after] = text.split("...");
  Labels labels = (before + after).str();
  if (!llvm::all_of(labels, llvm::isAlpha))
    return std::nullopt;
  if (text.contains("..."))
    for (size_t axis = 0; axis < ellipsisRank; ++axis)
      labels.insert(before.size(), 1, char('0' + axis));
  return labels;
}

static FailureOr<Equation>
parseEquation(StringRef text, ArrayRef<Value> operands, Location loc) {
  auto refuse = [&] {
    return emitError(loc) << "the equation \"" << text << "\" ";
  };
  std::string compact = dropShared(text, " ");
  auto [left, right] = StringRef(compact).split("->");
  SmallVector<StringRef> terms;
  left.split(terms, ',');
  if (terms.size() != operands.size())
    return refuse() << "has " << terms.size() << " term(s) for "
                    << operands.size() << " input(s)";

  Equation equation;
  size_t ellipsisRank = 0;
  for (auto [term, operand] : llvm::zip(terms, operands)) {
    size_t rank = getShape(operand).size();
    size_t unnamed =
        rank - std::min<size_t>(rank, llvm::count_if(term, llvm::isAlpha));
    std::optional<Labels> labels = parseLabels(term, unnamed);
    if (!labels || labels->size() != rank)
      return refuse() << "has the term \"" << term
                      << "\", which does not fit the shape "
                      << formatShape(getShape(operand));
    equation.inputs.push_back(*labels);
    ellipsisRank = std::max(ellipsisRank, unnamed);
  }

  Labels all = llvm::join(equation.inputs, "");
  std::string output = right.str();
  if (!StringRef(compact).contains("->")) {
    for (char label : all)
      if (llvm::isAlpha(label) && llvm::count(all, label) == 1)
        output.push_back(label);
    llvm::sort(output);
    output.insert(0, "...");
  }
  std::optional<Labels> labels = parseLabels(output, ellipsisRank);
  if (!labels || llvm::any_of(*labels, [&](char label) {
        return llvm::count(*labels, label) > 1 ||
               !llvm::is_contained(all, label);
      }))
    return refuse() << "needs distinct letters of its inputs as its output";
  equation.output = *labels;
  return equation;
}

LogicalResult Contractor::bindExtents(const Term &term) {
  Extents shape = getExtents(term.value);
  for (auto [label, extent] : llvm::zip_equal(term.labels, shape)) {
    Extent &bound = extents.try_emplace(label, extent).first->second;
    if (bound == 1)
      bound = extent;
    Extent sibling = shape[term.labels.find(label)];
    if (extent != sibling || (extent != 1 && extent != bound))
      return emitError(builder.getLoc())
             << (llvm::isDigit(label) ? "\"...\"" : '"' + Labels{label} + '"')
             << " stands for extents of both " << extent.str() << " and "
             << (extent != sibling ? sibling : bound).str();
  }
  return success();
}

Extents Contractor::measure(StringRef labels) const {
  return llvm::map_to_vector(labels,
                             [&](char label) { return extents.at(label); });
}

Term Contractor::simplify(const Term &term) {
  Labels labels;
  for (auto [label, extent] : llvm::zip(term.labels, getExtents(term.value)))
    if (extent != 1)
      labels.push_back(label);
  Value value = builder.reshape(term.value, measure(labels));

  for (int64_t axis = int64_t(labels.size()) - 1; axis > 0; --axis) {
    auto twin = int64_t(labels.find(labels[axis]));
    if (twin == axis)
      continue;
    Extent extent = extents.at(labels[axis]);
    labels.erase(axis, 1);
    Extents merged = measure(labels);
    merged[twin] = merged[twin] * extent;
    value = builder.reshape(moveAxis(builder, value, axis, twin + 1), merged);
    value =
        extent.varies()
            ? gatherAlong(builder, value, twin,
                          buildPositions(builder, extent, 0, extent + 1))
            : sliceAlong(builder, value, twin, 0, extent, extent.getMax() + 1);
  }
  return {value, labels};
}

Term Contractor::sumAllBut(const Term &term, StringRef kept) {
  Shape axes;
  for (auto [axis, label] : llvm::enumerate(term.labels))
    if (!kept.contains(label))
      axes.push_back(int64_t(axis));
  if (axes.empty())
    return term;
  Labels labels = keepShared(term.labels, kept);
  Value sum =
      builder.create<graph::ReduceOp>(term.value, graph::Combiner::Add, axes);
  return {builder.reshape(sum, measure(labels)), labels};
}

Value Contractor::arrange(const Term &term, ArrayRef<Labels> groups) {
  if (!term.value)
    return nullptr;
  Shape order;
  Extents shape;
  for (const Labels &group : groups) {
    for (char label : group)
      order.push_back(int64_t(term.labels.find(label)));
    shape.push_back(measure(group).getProduct());
  }
  return builder.reshape(builder.transpose(term.value, order), shape);
}

Term Contractor::multiply(Term lhs, Term rhs, StringRef kept) {
  lhs = sumAllBut(lhs, kept.str() + rhs.labels);
  rhs = sumAllBut(rhs, kept.str() + lhs.labels);
  Labels shared = keepShared(lhs.labels, rhs.labels);
  Labels batch = keepShared(shared, kept), depth = dropShared(shared, kept);
  Labels rows = dropShared(lhs.labels, shared);
  Labels columns = dropShared(rhs.labels, shared);
  Value left = arrange(lhs, {batch, rows, depth});
  Value right = arrange(rhs, {batch, depth, columns});

  if (!left || !right)
    return {};

  Value product =
      depth.empty()
          ? builder.binary<graph::MulOp>(left, right)
          : builder.create<graph::MatMulOp>(left, right, /*bias=*/Value());
  Labels labels = batch + rows + columns;
  return {builder.reshape(product, measure(labels)), labels};
}

Value buildEinsum(graph::Builder &builder, StringRef text,
                  ArrayRef<Value> operands) {
  FailureOr<Equation> equation =
      parseEquation(text, operands, builder.getLoc());
  if (failed(equation))
    return nullptr;
  Contractor contractor(builder);
  SmallVector<Term> terms;
  for (auto [operand, labels] : llvm::zip(operands, equation->inputs)) {
    terms.push_back({operand, labels});
    if (failed(contractor.bindExtents(terms.back())))
      return nullptr;
  }
  for (Term &term : terms)
    term = contractor.simplify(term);

  Term result = terms.front();
  for (size_t index = 1; index < terms.size(); ++index) {
    Labels kept = equation->output;
    for (const Term &later : ArrayRef(terms).drop_front(index + 1))
      kept += later.labels;
    result = contractor.multiply(result, terms[index], kept);
  }
  result = contractor.sumAllBut(result, equation->output);

  // A label of extent 1 is gone by now, and comes back as an empty group.
  SmallVector<Labels> groups;
  for (char label : equation->output)
    groups.push_back(keepShared(Labels{label}, result.labels));
  return contractor.arrange(result, groups);
}

} // namespace mlir::precast
