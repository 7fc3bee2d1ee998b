#include "compiler/compare/Reachability.h"

#include "runtime/schema/program_generated.h"

#include <map>
#include <optional>

namespace mlir::precast {

namespace runtime = ::precast::runtime;
namespace schema = ::precast::schema;

namespace {
/// The registers that only say whether delegates are loaded.
class Availability {
public:
  explicit Availability(const runtime::Session &session) : session(session) {}

  std::optional<bool> get(uint32_t reg) const {
    auto found = values.find(reg);
    return found == values.end() ? std::nullopt : std::optional(found->second);
  }

  void follow(const schema::Compute &compute) {
    std::optional<bool> lhs = get(compute.lhs()), rhs = get(compute.rhs());
    if (compute.op() == schema::Operator::IsAvailable)
      values[compute.result()] =
          session.getDelegate(compute.immediate()).isLoaded;
    else if (compute.op() == schema::Operator::Min && lhs && rhs)
      values[compute.result()] = *lhs && *rhs;
    else
      values.erase(compute.result());
  }

private:
  const runtime::Session &session;
  std::map<uint32_t, bool> values;
};
} // namespace

std::vector<Reach> findReach(const runtime::Method &method,
                             const runtime::Session &session) {
  const auto &instructions = *method.getSchema().instructions();
  uint32_t count = instructions.size();
  std::vector<Reach> reach(count, Reach::Once);
  // One pass is enough, as a loop is entered before its branch goes back.
  std::vector<bool> isReached(count + 1);
  isReached[0] = true;
  Availability availability(session);
  for (uint32_t position = 0; position < count; ++position) {
    if (!isReached[position])
      continue;
    if (const auto *compute = instructions[position]->operation_as_Compute())
      availability.follow(*compute);
    std::optional<bool> jumps = false;
    const auto *branch = instructions[position]->operation_as_Branch();
    if (branch)
      jumps = branch->condition() < 0 ? std::optional(true)
                                      : availability.get(branch->condition());
    if (jumps != true)
      isReached[position + 1] = true;
    if (!branch || jumps == false)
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
