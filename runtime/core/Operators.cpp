#include "runtime/core/Operators.h"

#include "runtime/core/Machine.h"
#include "runtime/core/Sizes.h"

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

/// On a 32-bit CPU this is a third of the code of the compiler's own check.
static std::optional<int64_t> multiply(int64_t lhs, int64_t rhs) {
  if (rhs == -1)
    return subtract(0, lhs);
  auto product = static_cast<int64_t>(uint64_t(lhs) * uint64_t(rhs));
  if (rhs != 0 && product / rhs != lhs)
    return std::nullopt;
  return product;
}

std::optional<int64_t> evaluate(Operator op, int64_t lhs, int64_t rhs) {
  switch (op) {
  case Operator::Constant:
  case Operator::Move:
  case Operator::IsAvailable:
    return lhs;
  case Operator::Add:
    return checkedAdd(lhs, rhs);
  case Operator::Sub:
    return subtract(lhs, rhs);
  case Operator::Mul:
    return multiply(lhs, rhs);
  case Operator::FloorDiv:
  case Operator::FloorMod:
    return divide(lhs, rhs, op == Operator::FloorMod);
  case Operator::Min:
  case Operator::Max:
    return (lhs < rhs) == (op == Operator::Min) ? lhs : rhs;
  case Operator::Equal:
  case Operator::NotEqual:
    return (lhs == rhs) == (op == Operator::Equal);
  case Operator::Less:
    return lhs < rhs;
  case Operator::LessEqual:
    return lhs <= rhs;
  }
  return std::nullopt;
}

Status compute(const schema::Compute &instruction, Machine &machine) {
  int64_t *registers = machine.registers;
  Operator op = instruction.op();
  int64_t immediate = instruction.immediate();
  int64_t lhs = registers[instruction.lhs()];
  if (op == Operator::Constant)
    lhs = immediate;
  if (op == Operator::IsAvailable)
    lhs = machine.delegates[immediate].isInitialized;
  int64_t rhs = registers[instruction.rhs()];
  std::optional<int64_t> result = evaluate(op, lhs, rhs);
  if (!result)
    return Status(StatusCode::RunFailed,
                  rhs == 0 ? "{} was divided by zero"
                           : "arithmetic on {} and {} overflows",
                  lhs, rhs);
  registers[instruction.result()] = *result;
  return {};
}

} // namespace precast::runtime
