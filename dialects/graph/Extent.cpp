#include "dialects/graph/Extent.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <numeric>

namespace mlir::precast::graph {

using Factor = Extent::Factor;
using Term = Extent::Term;

/// A model can square an extent again and again. A longer one is given up on.
static constexpr size_t kMaxKeyLength = 1 << 12;

/// A symbol with no more values than this is tried at each, where that pays.
static constexpr int64_t kMaxTriedValues = 1 << 16;

struct Extent::Sum {
  SmallVector<Term> terms;
  std::string key;
  int64_t min, max;
};

// These never give INT64_MIN, which has no negation.
static int64_t add(int64_t lhs, int64_t rhs) {
  int64_t sum = 0;
  if (llvm::AddOverflow(lhs, rhs, sum))
    return lhs < 0 ? -INT64_MAX : INT64_MAX;
  return std::max(sum, -INT64_MAX);
}

static int64_t multiply(int64_t lhs, int64_t rhs) {
  int64_t product = 0;
  if (llvm::MulOverflow(lhs, rhs, product))
    return (lhs < 0) != (rhs < 0) ? -INT64_MAX : INT64_MAX;
  return std::max(product, -INT64_MAX);
}

/// A run that divides by 0 fails, so any value will do for that.
static int64_t divide(int64_t lhs, int64_t rhs) {
  return llvm::divideFloorSigned(lhs, std::max<int64_t>(rhs, 1));
}

using Bounds = std::pair<int64_t, int64_t>;

/// For an operation that is extreme only where its operands are.
static Bounds combine(Bounds lhs, Bounds rhs, int64_t apply(int64_t, int64_t)) {
  return std::minmax({apply(lhs.first, rhs.first), apply(lhs.first, rhs.second),
                      apply(lhs.second, rhs.first),
                      apply(lhs.second, rhs.second)});
}

static int64_t evaluate(const Extent &extent,
                        function_ref<int64_t(const Factor &)> getSymbol) {
  auto evaluateFactor = [&](const Factor &factor) {
    if (factor.kind == Factor::Kind::Symbol)
      return getSymbol(factor);
    int64_t lhs = evaluate(factor.lhs, getSymbol);
    int64_t rhs = evaluate(factor.rhs, getSymbol);
    if (factor.kind == Factor::Kind::FloorDiv)
      return divide(lhs, rhs);
    return factor.kind == Factor::Kind::Min ? std::min(lhs, rhs)
                                            : std::max(lhs, rhs);
  };
  int64_t total = extent.getConstantTerm();
  for (const Term &term : extent.getTerms()) {
    int64_t product = term.coefficient;
    for (const auto &factor : term.factors)
      product = multiply(product, evaluateFactor(*factor));
    total = add(total, product);
  }
  return total;
}

/// Each mention of a symbol.
static void collectSymbols(const Extent &extent,
                           SmallVectorImpl<const Factor *> &symbols) {
  for (const Term &term : extent.getTerms())
    for (const auto &factor : term.factors) {
      if (factor->kind == Factor::Kind::Symbol)
        symbols.push_back(factor.get());
      collectSymbols(factor->lhs, symbols);
      collectSymbols(factor->rhs, symbols);
    }
}

/// Bounds that treat each mention of a symbol alone are loose where two
/// mentions pull against each other.
static std::optional<Bounds> tryAllValues(const Extent &extent) {
  SmallVector<const Factor *> symbols;
  collectSymbols(extent, symbols);
  const Factor &only = *symbols.front();
  if (symbols.size() == 1 || add(only.max, -only.min) > kMaxTriedValues ||
      llvm::all_of(extent.getTerms(),
                   [](const Term &term) { return term.coefficient > 0; }) ||
      llvm::any_of(symbols,
                   [&](const Factor *each) { return each->key != only.key; }))
    return std::nullopt;
  Bounds bounds{INT64_MAX, -INT64_MAX};
  for (int64_t step = 0; step <= only.max - only.min; ++step) {
    int64_t value =
        evaluate(extent, [&](const Factor &) { return only.min + step; });
    bounds = {std::min(bounds.first, value), std::max(bounds.second, value)};
  }
  return bounds;
}

static std::string format(const Factor &factor, bool isExact) {
  static constexpr const char *kNames[] = {"", "floor_div(", "min(", "max("};
  if (factor.kind != Factor::Kind::Symbol)
    return kNames[llvm::to_underlying(factor.kind)] + factor.lhs.str(isExact) +
           ", " + factor.rhs.str(isExact) + ")";
  if (!isExact)
    return factor.name;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::printEscapedString(factor.name, stream << '"');
  stream << "\" from " << factor.min << " to " << factor.max;
  return text;
}

static std::string formatFactors(const Term &term, bool isExact) {
  SmallVector<std::string> parts;
  for (const auto &factor : term.factors)
    parts.push_back(isExact ? factor->key : format(*factor, isExact));
  return llvm::join(parts, " * ");
}

std::string Extent::str(bool isExact) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  auto append = [&](int64_t number, const std::string &factors) {
    // The parser takes a sign as a part of its number.
    bool subtracts = !text.empty() && number < 0 && !isExact;
    if (!text.empty())
      stream << (subtracts ? " - " : " + ");
    number = subtracts ? multiply(number, -1) : number;
    if (number != 1 || factors.empty())
      stream << number << (factors.empty() ? "" : " * ");
    stream << factors;
  };
  for (const Term &term : getTerms())
    append(term.coefficient, formatFactors(term, isExact));
  if (constant != 0 || !varies())
    append(constant, "");
  return text;
}

Extent::Extent(SmallVector<Term> terms, int64_t constant) : constant(constant) {
  std::map<std::string, Term> merged;
  for (Term &term : terms) {
    llvm::sort(term.factors, [](const auto &lhs, const auto &rhs) {
      return lhs->key < rhs->key;
    });
    auto [entry, isNew] =
        merged.try_emplace(formatFactors(term, /*isExact=*/true), term);
    if (!isNew)
      entry->second.coefficient =
          add(entry->second.coefficient, term.coefficient);
  }
  auto own = std::make_shared<Sum>();
  Bounds bounds{constant, constant};
  for (auto &[key, term] : merged) {
    if (term.coefficient == 0)
      continue;
    Bounds product{term.coefficient, term.coefficient};
    for (const auto &factor : term.factors)
      product = combine(product, {factor->min, factor->max}, multiply);
    bounds = combine(bounds, product, add);
    own->key += std::to_string(term.coefficient).append(key);
    own->terms.push_back(std::move(term));
  }
  if (own->terms.empty())
    return;
  sum = own;
  if (own->key.size() > kMaxKeyLength) {
    *this = getSymbol("a formula that is too long", -INT64_MAX, INT64_MAX);
    return;
  }
  std::tie(own->min, own->max) = tryAllValues(*this).value_or(bounds);
  if (own->min == own->max)
    *this = Extent(own->min);
}

Extent::Extent(Factor factor) : constant(factor.min) {
  if (factor.min == factor.max)
    return;
  factor.key = format(factor, /*isExact=*/true);
  *this = Extent({{1, {std::make_shared<Factor>(std::move(factor))}}}, 0);
}

Extent Extent::getSymbol(StringRef name, int64_t min, int64_t max) {
  return Extent(
      Factor{Factor::Kind::Symbol, std::max(min, -INT64_MAX), max, name.str()});
}

int64_t Extent::getMin() const { return sum ? sum->min : constant; }
int64_t Extent::getMax() const { return sum ? sum->max : constant; }
StringRef Extent::getKey() const { return sum ? StringRef(sum->key) : ""; }

ArrayRef<Term> Extent::getTerms() const {
  return sum ? ArrayRef(sum->terms) : ArrayRef<Term>();
}

/// Null unless `terms` is just that.
static const Factor *getLoneFactor(ArrayRef<Term> terms) {
  return terms.size() == 1 && terms[0].coefficient == 1 &&
                 terms[0].factors.size() == 1
             ? terms[0].factors[0].get()
             : nullptr;
}

StringRef Extent::getSymbolName() const {
  const Factor *factor = getLoneFactor(getTerms());
  return factor && constant == 0 ? StringRef(factor->name) : "";
}

SmallVector<Extent, 2> Extent::getSymbols() const {
  SmallVector<const Factor *> mentions;
  collectSymbols(*this, mentions);
  SmallVector<Extent, 2> symbols;
  for (const Factor *mention : mentions)
    if (Extent symbol(*mention); !llvm::is_contained(symbols, symbol))
      symbols.push_back(symbol);
  return symbols;
}

Extent Extent::substitute(function_ref<Extent(const Extent &)> replace) const {
  auto rebuild = [&](const Factor &factor) {
    if (factor.kind == Factor::Kind::Symbol)
      return replace(Extent(factor));
    Extent lhs = factor.lhs.substitute(replace);
    Extent rhs = factor.rhs.substitute(replace);
    if (factor.kind == Factor::Kind::FloorDiv)
      return floorDiv(lhs, rhs);
    return factor.kind == Factor::Kind::Min ? min(lhs, rhs) : max(lhs, rhs);
  };
  Extent total = constant;
  for (const Term &term : getTerms()) {
    Extent product = term.coefficient;
    for (const auto &factor : term.factors)
      product = product * rebuild(*factor);
    total = total + product;
  }
  return total;
}

int64_t Extent::evaluateAtMax() const {
  return evaluate(*this, [](const Factor &symbol) { return symbol.max; });
}

Extent operator+(const Extent &lhs, const Extent &rhs) {
  int64_t constant = add(lhs.constant, rhs.constant);
  if (!lhs.varies() && !rhs.varies())
    return constant;
  SmallVector<Term> terms(lhs.getTerms());
  llvm::append_range(terms, rhs.getTerms());
  return {std::move(terms), constant};
}

Extent operator-(const Extent &lhs, const Extent &rhs) {
  return lhs + rhs * -1;
}

Extent operator*(const Extent &lhs, const Extent &rhs) {
  int64_t constant = multiply(lhs.constant, rhs.constant);
  if (!lhs.varies() && !rhs.varies())
    return constant;
  SmallVector<Term> terms;
  for (const Term &right : rhs.getTerms())
    terms.push_back({multiply(lhs.constant, right.coefficient), right.factors});
  for (const Term &left : lhs.getTerms()) {
    terms.push_back({multiply(left.coefficient, rhs.constant), left.factors});
    for (const Term &right : rhs.getTerms()) {
      terms.push_back(
          {multiply(left.coefficient, right.coefficient), left.factors});
      terms.back().factors.append(right.factors);
    }
  }
  return {std::move(terms), constant};
}

static Factor makeQuotient(const Extent &lhs, const Extent &rhs) {
  auto [least, greatest] = combine({lhs.getMin(), lhs.getMax()},
                                   {rhs.getMin(), rhs.getMax()}, divide);
  return {Factor::Kind::FloorDiv, least, greatest, "", lhs, rhs};
}

/// Whatever divides evenly stays outside the quotient.
Extent Extent::divideByConstant(int64_t divisor) const {
  if (!varies() || divisor < 1)
    return divide(constant, divisor);
  SmallVector<Term> whole, rest;
  int64_t common = divisor;
  for (const Term &term : getTerms()) {
    common = std::gcd(common, term.coefficient);
    if (term.coefficient % divisor == 0)
      whole.push_back({term.coefficient / divisor, term.factors});
    else
      rest.push_back(term);
  }
  Extent outside(std::move(whole), divide(constant, divisor));
  if (rest.empty())
    return outside;
  for (Term &term : rest)
    term.coefficient /= common;
  int64_t remainder = llvm::mod(constant, divisor) / common;
  divisor /= common;
  // So a chain of strided layers has one quotient.
  if (const Factor *inner = getLoneFactor(rest);
      inner && inner->kind == Factor::Kind::FloorDiv && !inner->rhs.varies())
    return outside +
           floorDiv(inner->lhs + inner->rhs * remainder, inner->rhs * divisor);
  return outside + Extent(makeQuotient({std::move(rest), remainder}, divisor));
}

/// Nothing unless each term has the factors of `divisor`.
std::optional<Extent> Extent::divideByTerm(const Term &divisor) const {
  if (constant != 0 || divisor.coefficient < 1)
    return std::nullopt;
  Extent total;
  for (Term term : getTerms()) {
    for (const auto &factor : divisor.factors) {
      auto *same = llvm::find_if(term.factors, [&](const auto &each) {
        return each->key == factor->key;
      });
      if (same == term.factors.end())
        return std::nullopt;
      term.factors.erase(same);
    }
    total =
        total + (term.factors.empty() ? term.coefficient : Extent({term}, 0));
  }
  return total.divideByConstant(divisor.coefficient);
}

Extent floorDiv(const Extent &lhs, const Extent &rhs) {
  if (!rhs.varies())
    return lhs.divideByConstant(rhs.constant);
  if (rhs.constant == 0 && rhs.getTerms().size() == 1)
    if (std::optional<Extent> exact = lhs.divideByTerm(rhs.getTerms().front()))
      return *exact;
  if (lhs.varies() && rhs.getTerms().front().coefficient > 0)
    if (int64_t ratio = lhs.getTerms().front().coefficient /
                        rhs.getTerms().front().coefficient;
        rhs * ratio == lhs)
      return ratio;
  return Extent(makeQuotient(lhs, rhs));
}

static bool isAtMost(const Extent &lhs, const Extent &rhs) {
  return lhs.getMax() <= rhs.getMin() || (lhs - rhs).getMax() <= 0;
}

/// In one order, however they were given.
static Factor makeExtreme(Factor::Kind kind, Extent lhs, Extent rhs) {
  if (lhs.str(/*isExact=*/true) > rhs.str(/*isExact=*/true))
    std::swap(lhs, rhs);
  auto pick = [&](int64_t first, int64_t second) {
    return kind == Factor::Kind::Min ? std::min(first, second)
                                     : std::max(first, second);
  };
  return {kind,
          pick(lhs.getMin(), rhs.getMin()),
          pick(lhs.getMax(), rhs.getMax()),
          "",
          lhs,
          rhs};
}

Extent min(const Extent &lhs, const Extent &rhs) {
  if (isAtMost(lhs, rhs))
    return lhs;
  return isAtMost(rhs, lhs) ? rhs
                            : Extent(makeExtreme(Factor::Kind::Min, lhs, rhs));
}

Extent max(const Extent &lhs, const Extent &rhs) {
  if (isAtMost(rhs, lhs))
    return lhs;
  return isAtMost(lhs, rhs) ? rhs
                            : Extent(makeExtreme(Factor::Kind::Max, lhs, rhs));
}

Extent ceilDiv(const Extent &lhs, const Extent &rhs) {
  return floorDiv(lhs - 1, rhs) + 1;
}

Extent floorMod(const Extent &lhs, const Extent &rhs) {
  return lhs - floorDiv(lhs, rhs) * rhs;
}

Extent isLess(const Extent &lhs, const Extent &rhs) {
  if (isAtMost(rhs, lhs))
    return 0;
  return lhs.getMax() < rhs.getMin() ? 1 : min(max(rhs - lhs, 0), 1);
}

Extent isEqual(const Extent &lhs, const Extent &rhs) {
  return 1 - isLess(lhs, rhs) - isLess(rhs, lhs);
}

bool Extents::varies() const {
  return llvm::any_of(*this, std::mem_fn(&Extent::varies));
}

Extent Extents::getProduct() const {
  return std::accumulate(begin(), end(), Extent(1), std::multiplies());
}

Extents Extents::followedBy(const Extents &rest) const {
  Extents both = *this;
  both.append(rest);
  return both;
}

} // namespace mlir::precast::graph
