#include "compiler/import/torch/Formula.h"

#include "llvm/ADT/StringExtras.h"

namespace mlir::precast::torch {

using graph::Extent;
using Operand = const Extent &;

/// Nothing if it has saturated.
static MaybeExtent checkLimits(Operand value) {
  return value.getMax() < INT64_MAX && value.getMin() > -INT64_MAX
             ? MaybeExtent(value)
             : std::nullopt;
}

template <typename Operation>
static MaybeExtent compute(Operand a, Operand b) {
  return checkLimits(Operation()(a, b));
}

static MaybeExtent floorDivide(Operand a, Operand b) {
  if (b.getMax() < 0)
    return floorDiv(0 - a, 0 - b);
  return b.getMin() >= 0 && b != 0 ? MaybeExtent(floorDiv(a, b)) : std::nullopt;
}

static MaybeExtent takeRemainder(Operand a, Operand b) {
  return b.getMin() >= 0 && b != 0 ? MaybeExtent(floorMod(a, b)) : std::nullopt;
}

static MaybeExtent raise(Operand base, Operand exponent) {
  int64_t left = exponent.getConstant().value_or(-1);
  MaybeExtent power = left >= 0 && left < 64 ? MaybeExtent(1) : std::nullopt;
  for (; power && left > 0; --left)
    power = checkLimits(*power * base);
  return power;
}

static Extent isTrue(Operand value) {
  return value.getMin() >= 0 ? min(value, 1) : 1 - isEqual(value, 0);
}

namespace {
struct Operator {
  StringRef infix;
  /// A higher level binds tighter.
  int level;
  /// As a function, which folds any number of arguments.
  StringRef names;
  MaybeExtent (*apply)(Operand, Operand);
};

constexpr int kNegationLevel = 3;
constexpr int kSignLevel = 7;

/// A spelling comes before any that it starts with.
const Operator kOperators[] = {
    {"or", 1, "",
     [](Operand a, Operand b) {
       return MaybeExtent(max(isTrue(a), isTrue(b)));
     }},
    {"and", 2, "",
     [](Operand a, Operand b) {
       return MaybeExtent(min(isTrue(a), isTrue(b)));
     }},
    {"==", 4, "",
     [](Operand a, Operand b) { return MaybeExtent(isEqual(a, b)); }},
    {"!=", 4, "",
     [](Operand a, Operand b) { return MaybeExtent(1 - isEqual(a, b)); }},
    {"<=", 4, "",
     [](Operand a, Operand b) { return MaybeExtent(1 - isLess(b, a)); }},
    {">=", 4, "",
     [](Operand a, Operand b) { return MaybeExtent(1 - isLess(a, b)); }},
    {"<", 4, "",
     [](Operand a, Operand b) { return MaybeExtent(isLess(a, b)); }},
    {">", 4, "",
     [](Operand a, Operand b) { return MaybeExtent(isLess(b, a)); }},
    {"+", 5, "Add", compute<std::plus<>>},
    {"-", 5, "", compute<std::minus<>>},
    {"**", 8, "Pow PowByNatural", raise},
    {"*", 6, "Mul", compute<std::multiplies<>>},
    {"//", 6, "FloorDiv CleanDiv", floorDivide},
    {"%", 6, "Mod PythonMod", takeRemainder},
    {"", 0, "Max max",
     [](Operand a, Operand b) { return MaybeExtent(max(a, b)); }},
    {"", 0, "Min min",
     [](Operand a, Operand b) { return MaybeExtent(min(a, b)); }},
};
constexpr int kComparisonLevel = 4;

class Evaluator {
public:
  Evaluator(StringRef text, function_ref<MaybeExtent(StringRef)> lookup)
      : rest(text), lookup(lookup) {}

  MaybeExtent evaluateAll() {
    MaybeExtent value = readExpression(1);
    return rest.trim().empty() ? value : std::nullopt;
  }

private:
  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  StringRef takeWhile(function_ref<bool(char)> belongs) {
    StringRef taken = rest.take_while(belongs);
    rest = rest.drop_front(taken.size());
    return taken;
  }

  /// Nothing, too, unless the operator that comes next has at least `level`.
  const Operator *takeOperator(int level) {
    for (const Operator &each : kOperators)
      if (!each.infix.empty() && rest.ltrim().starts_with(each.infix))
        return each.level >= level && take(each.infix) ? &each : nullptr;
    return nullptr;
  }

  MaybeExtent readExpression(int level) {
    constexpr int kMaxDepth = 100;
    if (++depth > kMaxDepth)
      return std::nullopt;
    MaybeExtent value = readOperand();
    // Python reads `a < b < c` as `a < b and b < c`.
    MaybeExtent compared;
    while (const Operator *infix = value ? takeOperator(level) : nullptr) {
      MaybeExtent rhs = readExpression(infix->level + 1);
      if (!rhs)
        return std::nullopt;
      bool compares = infix->level == kComparisonLevel;
      value = compares && compared
                  ? min(*value, infix->apply(*compared, *rhs).value_or(0))
                  : infix->apply(*value, *rhs);
      compared = compares ? rhs : std::nullopt;
    }
    --depth;
    return value;
  }

  MaybeExtent readOperand() {
    if (take("-")) {
      MaybeExtent value = readExpression(kSignLevel);
      return value ? 0 - *value : value;
    }
    if (take("not")) {
      MaybeExtent value = readExpression(kNegationLevel);
      return value ? 1 - isTrue(*value) : value;
    }
    if (take("(") || take("Integer(")) {
      MaybeExtent value = readExpression(1);
      return take(")") ? value : std::nullopt;
    }
    if (take("Symbol('")) {
      StringRef name = takeWhile([](char next) { return next != '\''; });
      rest = rest.split(')').second;
      return lookup(name);
    }
    if (take("L["))
      return readInput();
    StringRef word = takeWhile(llvm::isAlnum);
    if (int64_t number = 0; !word.getAsInteger(10, number))
      return number;
    return !word.empty() && take("(") ? readCall(word) : std::nullopt;
  }

  /// The exporter names an input by its path, in lower case.
  MaybeExtent readInput() {
    SmallVector<StringRef> path;
    for (bool hasKey = true; hasKey; hasKey = take("[")) {
      path.push_back(
          takeWhile([](char next) { return next != ']'; }).trim('\''));
      take("]");
    }
    std::string name = StringRef(llvm::join(path, "_")).lower();
    if (take(".size()[")) {
      name += ":" + takeWhile(llvm::isDigit).str();
      take("]");
    }
    return lookup(name);
  }

  MaybeExtent readCall(StringRef name) {
    const Operator *function =
        llvm::find_if(kOperators, [&](const Operator &each) {
          return llvm::is_contained(llvm::split(each.names, ' '), name);
        });
    if (function == std::end(kOperators))
      return std::nullopt;
    MaybeExtent value = readExpression(1);
    while (value && take(",")) {
      MaybeExtent next = readExpression(1);
      value = next ? function->apply(*value, *next) : next;
    }
    return take(")") ? value : std::nullopt;
  }

  StringRef rest;
  function_ref<MaybeExtent(StringRef)> lookup;
  int depth = 0;
};
} // namespace

MaybeExtent evaluateFormula(StringRef text,
                            function_ref<MaybeExtent(StringRef)> lookup) {
  return Evaluator(text, lookup).evaluateAll();
}

} // namespace mlir::precast::torch
