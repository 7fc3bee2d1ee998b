#include "compiler/import/torch/Formula.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::precast::torch {

static MaybeInt floorDivide(int64_t a, int64_t b) {
  if (b == 0 || llvm::divideSignedWouldOverflow(a, b))
    return std::nullopt;
  return llvm::divideFloorSigned(a, b);
}

static MaybeInt takeRemainder(int64_t a, int64_t b) {
  return b > 0 ? MaybeInt(llvm::mod(a, b)) : std::nullopt;
}

static MaybeInt raise(int64_t base, int64_t exponent) {
  MaybeInt power = exponent >= 0 && exponent < 64 ? MaybeInt(1) : std::nullopt;
  for (; power && exponent > 0; --exponent)
    power = llvm::checkedMul(*power, base);
  return power;
}

template <typename Relation>
static MaybeInt relate(int64_t a, int64_t b) {
  return Relation()(a, b);
}

namespace {
struct Operator {
  StringRef infix;
  /// A higher level binds tighter.
  int level;
  /// As a function, which folds any number of arguments.
  StringRef names;
  MaybeInt (*apply)(int64_t, int64_t);
};

constexpr int kNegationLevel = 3;
constexpr int kSignLevel = 7;

/// A spelling comes before any that it starts with.
const Operator kOperators[] = {
    {"or", 1, "", relate<std::logical_or<>>},
    {"and", 2, "", relate<std::logical_and<>>},
    {"==", 4, "", relate<std::equal_to<>>},
    {"!=", 4, "", relate<std::not_equal_to<>>},
    {"<=", 4, "", relate<std::less_equal<>>},
    {">=", 4, "", relate<std::greater_equal<>>},
    {"<", 4, "", relate<std::less<>>},
    {">", 4, "", relate<std::greater<>>},
    {"+", 5, "Add", llvm::checkedAdd<int64_t>},
    {"-", 5, "", llvm::checkedSub<int64_t>},
    {"**", 8, "Pow PowByNatural", raise},
    {"*", 6, "Mul", llvm::checkedMul<int64_t>},
    {"//", 6, "FloorDiv CleanDiv", floorDivide},
    {"%", 6, "Mod PythonMod", takeRemainder},
    {"", 0, "Max max",
     [](int64_t a, int64_t b) { return MaybeInt(std::max(a, b)); }},
    {"", 0, "Min min",
     [](int64_t a, int64_t b) { return MaybeInt(std::min(a, b)); }},
};
constexpr int kComparisonLevel = 4;

class Evaluator {
public:
  Evaluator(StringRef text, function_ref<MaybeInt(StringRef)> lookup)
      : rest(text), lookup(lookup) {}

  MaybeInt evaluateAll() {
    MaybeInt value = readExpression(1);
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

  MaybeInt readExpression(int level) {
    constexpr int kMaxDepth = 100;
    if (++depth > kMaxDepth)
      return std::nullopt;
    MaybeInt value = readOperand();
    // Python reads `a < b < c` as `a < b and b < c`.
    MaybeInt compared;
    while (const Operator *infix = value ? takeOperator(level) : nullptr) {
      MaybeInt rhs = readExpression(infix->level + 1);
      if (!rhs)
        return std::nullopt;
      bool compares = infix->level == kComparisonLevel;
      value = compares && compared
                  ? MaybeInt(*value && infix->apply(*compared, *rhs) == 1)
                  : infix->apply(*value, *rhs);
      compared = compares ? rhs : std::nullopt;
    }
    --depth;
    return value;
  }

  MaybeInt readOperand() {
    if (take("-")) {
      MaybeInt value = readExpression(kSignLevel);
      return value ? llvm::checkedSub<int64_t>(0, *value) : value;
    }
    if (take("not")) {
      MaybeInt value = readExpression(kNegationLevel);
      return value ? MaybeInt(*value == 0) : value;
    }
    if (take("(") || take("Integer(")) {
      MaybeInt value = readExpression(1);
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
  MaybeInt readInput() {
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

  MaybeInt readCall(StringRef name) {
    const Operator *function =
        llvm::find_if(kOperators, [&](const Operator &each) {
          return llvm::is_contained(llvm::split(each.names, ' '), name);
        });
    if (function == std::end(kOperators))
      return std::nullopt;
    MaybeInt value = readExpression(1);
    while (value && take(",")) {
      MaybeInt next = readExpression(1);
      value = next ? function->apply(*value, *next) : next;
    }
    return take(")") ? value : std::nullopt;
  }

  StringRef rest;
  function_ref<MaybeInt(StringRef)> lookup;
  int depth = 0;
};
} // namespace

MaybeInt evaluateFormula(StringRef text,
                         function_ref<MaybeInt(StringRef)> lookup) {
  return Evaluator(text, lookup).evaluateAll();
}

} // namespace mlir::precast::torch
