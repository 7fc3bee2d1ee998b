// Python's arithmetic on sizes and other numbers, which folds wherever they are
// known when compiling.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/torch/Converter.h"
#include "llvm/Support/Regex.h"

namespace mlir::precast::torch {

using graph::MathFunction;

/// A bool counts as an integer.
static Expr getOperand(Node &node, size_t index) {
  SmallVector<Json> arguments = node.getArguments();
  Expr x = node.wrap(
      index < arguments.size()
          ? node.getScope().resolve(arguments[index], node.getBuilder())
          : nullptr);
  if (!x || x.getRank() != 0)
    return node.fail("expected a number");
  return x.isBool() ? x.toI64() : x;
}

template <Expr (*Build)(Expr, Expr)>
static Value convertOperator(Node &node) {
  Expr a = getOperand(node, 0), b = getOperand(node, 1);
  return a.isFloat() || b.isFloat() ? Build(a.toF64(), b.toF64()) : Build(a, b);
}

static Expr add(Expr a, Expr b) { return a + b; }
static Expr subtract(Expr a, Expr b) { return a - b; }
static Expr multiply(Expr a, Expr b) { return a * b; }
static Expr divide(Expr a, Expr b) { return a.toF64() / b.toF64(); }
static Expr raise(Expr a, Expr b) { return buildPow(a, b); }

template <typename Op, auto... Attributes>
static Expr combine(Expr a, Expr b) {
  return a.combine<Op>(b, Attributes...);
}

static Expr equals(Expr a, Expr b) { return isEqual(a, b); }
static Expr differs(Expr a, Expr b) { return ~isEqual(a, b); }
static Expr isLess(Expr a, Expr b) { return a < b; }
static Expr isAtMost(Expr a, Expr b) { return a <= b; }
static Expr isGreater(Expr a, Expr b) { return a > b; }
static Expr isAtLeast(Expr a, Expr b) { return a >= b; }

template <MathFunction Function>
static Value convertFunction(Node &node) {
  return getOperand(node, 0).toF64().apply(Function);
}

static Value convertSum(Node &node) {
  Expr total = node.wrap(buildIndex(node.getBuilder(), 0));
  for (Value term : node.getTensors("args"))
    total = total + node.wrap(term);
  return total;
}

static Value convertSize(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank());
  return node.hasFailed() ? Value()
                          : buildIndex(node.getBuilder(), x.getExtents()[axis]);
}

static Value convertCheck(Node &node) {
  return buildIndex(node.getBuilder(), 0);
}

/// One that depends on data is dropped. So is that a count is at least 2, which
/// the exporter assumes of every size.
static Value convertAssertion(Node &node) {
  static const llvm::Regex kAssumption("expression u[0-9]+ >= 2 ");
  if (!node.isVariable("self") &&
      !kAssumption.match(node.getString("assert_msg", "")) &&
      failed(node.getBuilder().require(
          min(node.getSize("self"), 1), 1,
          "with these extents: " +
              node.getString("assert_msg", "an assertion fails"))))
    return nullptr;
  return convertCheck(node);
}

ArrayRef<Converter> getScalarConverters() {
  static const Converter rows[] = {
      {"_operator.add", "a b", convertOperator<add>},
      {"_operator.sub", "a b", convertOperator<subtract>},
      {"_operator.mul", "a b", convertOperator<multiply>},
      {"_operator.truediv", "a b", convertOperator<divide>},
      {"_operator.floordiv", "a b", convertOperator<buildFloorDiv>},
      {"_operator.mod", "a b", convertOperator<buildFloorMod>},
      {"_operator.pow", "a b", convertOperator<raise>},
      {"_operator.eq", "a b", convertOperator<equals>},
      {"_operator.ne", "a b", convertOperator<differs>},
      {"_operator.lt", "a b", convertOperator<isLess>},
      {"_operator.le", "a b", convertOperator<isAtMost>},
      {"_operator.gt", "a b", convertOperator<isGreater>},
      {"_operator.ge", "a b", convertOperator<isAtLeast>},
      {"_operator.and_", "a b",
       convertOperator<combine<graph::BitwiseOp, graph::BitOperation::And>>},
      {"_operator.or_", "a b",
       convertOperator<combine<graph::BitwiseOp, graph::BitOperation::Or>>},
      {"torch.sym_max", "a b", convertOperator<combine<graph::MaxOp>>},
      {"torch.sym_min", "a b", convertOperator<combine<graph::MinOp>>},
      {"torch.sym_sum", "args", convertSum},
      {"_operator.neg", "a",
       [](Node &node) -> Value { return -getOperand(node, 0); }},
      {"torch.sym_not", "a",
       [](Node &node) -> Value { return isEqual(getOperand(node, 0), 0); }},
      {"torch.sym_ite", "b t f",
       [](Node &node) -> Value {
         return select(node.get("b"), node.get("t"), node.get("f"));
       }},
      // The cast to the type of the result does the work.
      {"_operator.pos torch.sym_float torch.sym_int math.trunc item "
       "_local_scalar_dense",
       "a x self",
       [](Node &node) -> Value {
         return node.has("self") ? node.get() : getOperand(node, 0);
       }},
      {"math.floor", "x", convertFunction<MathFunction::Floor>},
      {"math.ceil", "x", convertFunction<MathFunction::Ceil>},
      {"torch._sym_sqrt", "a", convertFunction<MathFunction::Sqrt>},
      {"sym_size", "self dim", convertSize},
      {"sym_storage_offset", "self",
       [](Node &node) {
         return buildIndex(node.getBuilder(), node.getScope().getStorageOffset(
                                                  node.getTensorName("self")));
       }},
      {"sym_numel", "self",
       [](Node &node) {
         return buildIndex(node.getBuilder(),
                           node.get().getExtents().getProduct());
       }},
      {"_assert_scalar _assert_async", "self assert_msg", convertAssertion},
      {"_assert_tensor_metadata sym_constrain_range "
       "sym_constrain_range_for_size",
       "a size stride min max", convertCheck},
  };
  return rows;
}

} // namespace mlir::precast::torch
