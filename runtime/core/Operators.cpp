#include "runtime/core/Operators.h"

#include "runtime/core/Sizes.h"

#include <algorithm>

namespace precast::runtime {

using schema::Operator;

static std::optional<int64_t> subtract(int64_t lhs, int64_t rhs) {
  int64_t difference;
  if (__builtin_sub_overflow(lhs, rhs, &difference))
    return std::nullopt;
  return difference;
}

/// The quotient rounds down, so the remainder has the sign of the divisor.
static std::optional<int64_t> divide(int64_t lhs, int64_t rhs,
                                     bool wantsRemainder) {
  if (rhs == 0)
    return std::nullopt;
  if (rhs == -1)
    return wantsRemainder ? 0 : subtract(0, lhs);
  int64_t remainder = lhs % rhs;
  bool roundedUp = remainder != 0 && (remainder < 0) != (rhs < 0);
  if (wantsRemainder)
    return roundedUp ? remainder + rhs : remainder;
  return lhs / rhs - roundedUp;
}

std::optional<int64_t> evaluate(Operator op, int64_t lhs, int64_t rhs) {
  switch (op) {
  case Operator::Constant:
  case Operator::Move:
    return lhs;
  case Operator::Add:
    return checkedAdd(lhs, rhs);
  case Operator::Sub:
    return subtract(lhs, rhs);
  case Operator::Mul:
    return checkedMul(lhs, rhs);
  case Operator::FloorDiv:
  case Operator::FloorMod:
    return divide(lhs, rhs, op == Operator::FloorMod);
  case Operator::Min:
    return std::min(lhs, rhs);
  case Operator::Max:
    return std::max(lhs, rhs);
  case Operator::Equal:
    return lhs == rhs;
  case Operator::NotEqual:
    return lhs != rhs;
  case Operator::Less:
    return lhs < rhs;
  case Operator::LessEqual:
    return lhs <= rhs;
  }
  return std::nullopt;
}

Status compute(const schema::Compute &instruction, int64_t *registers) {
  int64_t lhs = instruction.op() == Operator::Constant
                    ? instruction.immediate()
                    : registers[instruction.lhs()];
  int64_t rhs = registers[instruction.rhs()];
  std::optional<int64_t> result = evaluate(instruction.op(), lhs, rhs);
  if (!result)
    return Status(StatusCode::RunFailed,
                  rhs == 0 ? "{} was divided by zero"
                           : "arithmetic on {} and {} overflows",
                  lhs, rhs);
  registers[instruction.result()] = *result;
  return {};
}

} // namespace precast::runtime
