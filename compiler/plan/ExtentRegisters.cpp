#include "compiler/plan/ExtentRegisters.h"

namespace mlir::precast {

using namespace program;
using graph::Extent;

static std::string getKey(const Extent &extent) {
  return extent.str(/*isExact=*/true);
}

bool ExtentRegisters::knows(const Extent &extent) const {
  return llvm::all_of(extent.getSymbols(), [&](const Extent &symbol) {
    return known.contains(getKey(symbol));
  });
}

Value ExtentRegisters::compute(Operator kind, Value lhs, Value rhs) const {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return ComputeOp::create(*builder, builder->getUnknownLoc(), lhs.getType(),
                           kind, lhs, rhs);
}

Value ExtentRegisters::computeFactor(const Extent::Factor &factor) {
  using Kind = Extent::Factor::Kind;
  if (Value value = known.lookup(factor.key))
    return value;
  Value lhs = get(factor.lhs), rhs = get(factor.rhs);
  Value value = compute(factor.kind == Kind::FloorDiv ? Operator::FloorDiv
                        : factor.kind == Kind::Min    ? Operator::Min
                                                      : Operator::Max,
                        lhs, rhs);
  return known[factor.key] = value;
}

Value ExtentRegisters::get(const Extent &extent) {
  std::string key = getKey(extent);
  if (Value value = known.lookup(key))
    return value;
  Value total;
  if (!extent.varies())
    total = ScalarOp::create(*builder, builder->getUnknownLoc(),
                             builder->getI64Type(), extent.getMax());
  else if (extent.getConstantTerm() != 0)
    total = get(extent.getConstantTerm());
  for (const Extent::Term &term : extent.getTerms()) {
    Value product = term.coefficient == 1 ? Value() : get(term.coefficient);
    for (const auto &factor : term.factors)
      product = compute(Operator::Mul, product, computeFactor(*factor));
    total = compute(Operator::Add, total, product);
  }
  return known[key] = total;
}

SmallVector<Value> ExtentRegisters::getVarying(const graph::Extents &extents) {
  SmallVector<Value> values;
  for (const Extent &extent : extents)
    if (extent.varies())
      values.push_back(get(extent));
  return values;
}

bool ExtentRegisters::canMatch(const Extent &extent) const {
  if (knows(extent))
    return true;
  const Extent::Term &first = extent.getTerms().front();
  return first.coefficient > 0 &&
         extent == extent.getSymbols().front() * first.coefficient +
                       extent.getConstantTerm();
}

Value ExtentRegisters::match(const Extent &extent, Value actual) {
  if (knows(extent))
    return compute(Operator::Equal, actual, get(extent));
  Extent symbol = extent.getSymbols().front();
  Value value = actual;
  if (extent != symbol) {
    value = compute(Operator::Sub, value, get(extent.getConstantTerm()));
    value = compute(Operator::FloorDiv, value,
                    get(extent.getTerms().front().coefficient));
  }
  known[getKey(symbol)] = value;
  Value suits = extent == symbol ? Value() : match(extent, actual);
  // The runtime checks an input against its own bounds.
  auto port = actual.getDefiningOp<SymbolOp>();
  if (!port || port.getMinAttr().getInt() < extent.getMin())
    suits = compute(Operator::Min, suits,
                    compute(Operator::LessEqual, get(symbol.getMin()), value));
  if (!port || port.getMaxAttr().getInt() > extent.getMax())
    suits = compute(Operator::Min, suits,
                    compute(Operator::LessEqual, value, get(symbol.getMax())));
  return suits;
}

} // namespace mlir::precast
