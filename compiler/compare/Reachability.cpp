#include "compiler/compare/Reachability.h"

#include "runtime/core/Operators.h"

namespace mlir::precast {

namespace runtime = ::precast::runtime;
namespace schema = ::precast::schema;

namespace {
/// The registers that are the same on every run.
class KnownRegisters {
public:
  KnownRegisters(Registers inputs, const runtime::Session &session)
      : session(session), values(std::move(inputs)) {}

  std::optional<int64_t> get(uint32_t reg) const {
    auto found = values.find(reg);
    return found == values.end() ? std::nullopt : std::optional(found->second);
  }

  void follow(const schema::Compute &compute) {
    if (std::optional<int64_t> value = evaluate(compute))
      values[compute.result()] = *value;
    else
      values.erase(compute.result());
  }

private:
  std::optional<int64_t> evaluate(const schema::Compute &compute) const {
    if (compute.op() == schema::Operator::IsAvailable)
      return session.getDelegate(compute.immediate()).isLoaded;
    if (compute.op() == schema::Operator::Constant)
      return compute.immediate();
    std::optional<int64_t> lhs = get(compute.lhs()), rhs = get(compute.rhs());
    // Only a move sets a register twice, as it does a loop's counter.
    if (!lhs || !rhs || compute.op() == schema::Operator::Move)
      return std::nullopt;
    return runtime::evaluate(compute.op(), *lhs, *rhs);
  }

  const runtime::Session &session;
  Registers values;
};
} // namespace

std::vector<Reach> findReach(const runtime::Method &method, Registers inputs,
                             const runtime::Session &session) {
  const auto &instructions = *method.getSchema().instructions();
  uint32_t count = instructions.size();
  std::vector<Reach> reach(count, Reach::Once);
  // One pass is enough, as a loop is entered before its branch goes back.
  std::vector<bool> isReached(count + 1);
  isReached[0] = true;
  KnownRegisters known(std::move(inputs), session);
  for (uint32_t position = 0; position < count; ++position) {
    if (!isReached[position])
      continue;
    if (const auto *compute = instructions[position]->operation_as_Compute())
      known.follow(*compute);
    const auto *branch = instructions[position]->operation_as_Branch();
    std::optional<int64_t> condition = branch ? 1 : 0;
    if (branch && branch->condition() >= 0)
      condition = known.get(branch->condition());
    if (condition.value_or(0) == 0)
      isReached[position + 1] = true;
    if (!branch || condition == 0)
      continue;
    isReached[branch->target()] = true;
    std::fill(reach.begin() + std::min(position, branch->target()),
              reach.begin() + std::max(position, branch->target()),
              Reach::Sometimes);
  }
  for (uint32_t position = 0; position < count; ++position)
    if (!isReached[position])
      reach[position] = Reach::Never;
  return reach;
}

} // namespace mlir::precast
