// The length of an axis, which may be known only at run time.

#ifndef PRECAST_DIALECTS_GRAPH_EXTENT_H
#define PRECAST_DIALECTS_GRAPH_EXTENT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <memory>
#include <optional>
#include <string>

namespace mlir::precast::graph {

/// An integer polynomial over symbols that have bounds, and over quotients and
/// extremes of such polynomials. It is kept in a normal form, so that extents
/// which compare equal are equal on every run. Arithmetic saturates.
class Extent {
public:
  struct Factor;
  struct Term {
    int64_t coefficient;
    /// At least one, ascending.
    SmallVector<std::shared_ptr<const Factor>, 2> factors;
  };

  Extent(int64_t constant = 0) : constant(constant) {}
  /// It is a constant if the bounds are equal.
  static Extent getSymbol(StringRef name, int64_t min, int64_t max);

  bool varies() const { return sum != nullptr; }
  std::optional<int64_t> getConstant() const {
    return varies() ? std::nullopt : std::optional(constant);
  }
  /// Bounds, which it need not reach.
  int64_t getMin() const;
  int64_t getMax() const;

  /// It is the sum of these.
  ArrayRef<Term> getTerms() const;
  int64_t getConstantTerm() const { return constant; }

  /// Empty unless it is one symbol and no more.
  StringRef getSymbolName() const;
  /// Each once.
  SmallVector<Extent, 2> getSymbols() const;
  Extent substitute(function_ref<Extent(const Extent &symbol)> replace) const;
  /// Its value when each symbol is greatest.
  int64_t evaluateAtMax() const;

  /// As in "2 * length + 1". With `isExact`, as an attribute holds it.
  std::string str(bool isExact = false) const;

  friend bool operator==(const Extent &lhs, const Extent &rhs) {
    return lhs.constant == rhs.constant && lhs.getKey() == rhs.getKey();
  }
  friend bool operator!=(const Extent &lhs, const Extent &rhs) {
    return !(lhs == rhs);
  }
  // NOLINTNEXTLINE(readability-identifier-naming)
  friend llvm::hash_code hash_value(const Extent &extent) {
    return llvm::hash_combine(extent.constant, extent.getKey());
  }

  friend Extent operator+(const Extent &lhs, const Extent &rhs);
  friend Extent operator-(const Extent &lhs, const Extent &rhs);
  friend Extent operator*(const Extent &lhs, const Extent &rhs);
  /// The divisor must not be negative, nor always 0.
  friend Extent floorDiv(const Extent &lhs, const Extent &rhs);
  friend Extent min(const Extent &lhs, const Extent &rhs);
  friend Extent max(const Extent &lhs, const Extent &rhs);

private:
  struct Sum;

  Extent(SmallVector<Term> terms, int64_t constant);
  explicit Extent(Factor factor);
  StringRef getKey() const;
  Extent divideByConstant(int64_t divisor) const;
  std::optional<Extent> divideByTerm(const Term &divisor) const;

  int64_t constant;
  /// Null for a constant.
  std::shared_ptr<const Sum> sum;
};

struct Extent::Factor {
  enum class Kind : uint8_t { Symbol, FloorDiv, Min, Max };

  Kind kind;
  int64_t min, max;
  /// A symbol has the first, and the others have the next two.
  std::string name;
  Extent lhs = {}, rhs = {};
  /// Factors are equal if these are.
  std::string key = {};
};

Extent ceilDiv(const Extent &lhs, const Extent &rhs);
Extent floorMod(const Extent &lhs, const Extent &rhs);

/// These give 1 or 0.
Extent isLess(const Extent &lhs, const Extent &rhs);
Extent isEqual(const Extent &lhs, const Extent &rhs);

/// A shape whose extents may vary. Constant shapes convert to it, and its parts
/// are named as those of an `ArrayRef` are.
class Extents : public SmallVector<Extent, 4> {
public:
  Extents() = default;
  Extents(std::initializer_list<Extent> extents) : SmallVector(extents) {}
  Extents(size_t count, const Extent &each) : SmallVector(count, each) {}
  template <typename List, typename = std::enable_if_t<
                               std::is_convertible_v<List, ArrayRef<int64_t>> ||
                               std::is_convertible_v<List, ArrayRef<Extent>>>>
  Extents(const List &list) {
    if constexpr (std::is_convertible_v<List, Extent>)
      push_back(list);
    else
      append(std::begin(list), std::end(list));
  }

  bool varies() const;
  Extent getProduct() const;

  // NOLINTBEGIN(readability-identifier-naming)
  Extents take_front(size_t count = 1) const { return all().take_front(count); }
  Extents take_back(size_t count = 1) const { return all().take_back(count); }
  Extents drop_front(size_t count = 1) const { return all().drop_front(count); }
  Extents drop_back(size_t count = 1) const { return all().drop_back(count); }
  // NOLINTEND(readability-identifier-naming)
  Extents slice(size_t first, size_t count) const {
    return all().slice(first, count);
  }
  Extents followedBy(const Extents &rest) const;

  friend bool operator==(const Extents &lhs, const Extents &rhs) {
    return lhs.all() == rhs.all();
  }
  friend bool operator!=(const Extents &lhs, const Extents &rhs) {
    return lhs.all() != rhs.all();
  }
  // NOLINTNEXTLINE(readability-identifier-naming)
  friend llvm::hash_code hash_value(const Extents &extents) {
    return llvm::hash_combine_range(extents);
  }

private:
  ArrayRef<Extent> all() const { return {data(), size()}; }
};

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_EXTENT_H
