#include "tools/precast-generate/Decoder.h"

#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace precast::generate {

using namespace runtime;

template <typename... Arguments>
static Status invalid(const char *format, const Arguments &...arguments) {
  return Status(StatusCode::InvalidArgument, format, arguments...);
}

/// Integers along the last axis, for a batch of one.
static bool isRowOfIntegers(const PortInfo &port) {
  const Tensor &tensor = port.tensor;
  return port.kind == ValueKind::Tensor &&
         (tensor.type == ElementType::I64 || tensor.type == ElementType::I32) &&
         (tensor.rank == 1 ||
          (tensor.rank == 2 && port.extents[0].contains(1)));
}

Status Decoder::findInputs() {
  auto limitContext = [&](int64_t most) {
    context = std::min(most, context.value_or(most));
  };
  for (size_t index = 0; index < method.getInputCount(); ++index) {
    PortInfo port = method.getInput(index);
    if (port.isFixed) {
      if (port.kind == ValueKind::Int && port.name == "context")
        limitContext(port.values.min);
      continue;
    }
    auto mentions = [&](const char *word) {
      return port.name.find(word) != std::string_view::npos;
    };
    Role role = mentions("position") ? Role::Positions
                : mentions("mask")   ? Role::Mask
                                     : Role::Tokens;
    if (!isRowOfIntegers(port) || !inputs.emplace(role, index).second)
      return invalid(
          "input \"{}\" is not its tokens, their positions or a mask",
          port.name);
    if (role == Role::Mask)
      limitContext(port.extents[port.tensor.rank - 1].max);
  }
  return inputs.count(Role::Tokens) ? Status() : invalid("it takes no tokens");
}

Result<Decoder> Decoder::open(Module &module, const Method &method) {
  Decoder decoder(module, method);
  Status status = decoder.findInputs();
  PortInfo output = method.getOutputCount() ? method.getOutput(0) : PortInfo();
  if (status.ok() &&
      (output.tensor.rank == 0 || !kernels::isFloat(output.tensor.type) ||
       output.bytes == 0))
    status = invalid("its first output must be the logits, as floats");
  if (status.ok() && module.getMemoryNeeds().state == 0)
    status = invalid("it keeps no state, and so would forget the text");
  if (status.ok() && !decoder.takes(1))
    status = invalid("it cannot take a single token; add 1 to its --dim");
  if (!status.ok())
    return status.withContext("method \"{}\" cannot generate text",
                              method.getName());
  decoder.logits.resize(output.tensor.extents[output.tensor.rank - 1]);
  return decoder;
}

bool Decoder::takes(int64_t count) const {
  PortInfo port = method.getInput(inputs.at(Role::Tokens));
  const Range &range = port.extents[port.tensor.rank - 1];
  const auto *symbols = method.getSchema().symbols();
  for (uint32_t index = 0; index < getSize(symbols); ++index)
    if (const schema::Symbol &symbol = *symbols->Get(index);
        symbol.values() && toView(symbol.name()) == range.symbol &&
        !std::count(symbol.values()->begin(), symbol.values()->end(), count))
      return false;
  return range.contains(count);
}

Status Decoder::feed(Span<const int64_t> tokens) {
  for (int64_t token : tokens)
    if (token < 0 || uint64_t(token) >= logits.size())
      return invalid("there is no token {} in a vocabulary of {}", token,
                     logits.size());
  for (size_t done = 0; done < tokens.size();) {
    size_t count = tokens.size() - done;
    while (!takes(count))
      --count;
    if (Status status = run(tokens.slice(done, count)); !status.ok()) {
      if (length > 0)
        status.append(
            "; if the cache is full, stop before that with --context");
      return status.withContext("after {} tokens", length);
    }
    done += count;
  }
  return {};
}

/// `storage` is what the result points into.
static Value makeRow(const PortInfo &port, Span<const int64_t> values,
                     std::vector<int64_t> &storage) {
  Tensor tensor = port.tensor;
  tensor.extents[0] = 1;
  tensor.extents[tensor.rank - 1] = values.size();
  storage.resize(values.size());
  tensor.data = storage.data();
  kernels::castElements(ElementType::I64, values.data(), tensor.type,
                        tensor.data, values.size());
  return tensor;
}

Status Decoder::run(Span<const int64_t> tokens) {
  std::vector<int64_t> positions(tokens.size());
  std::iota(positions.begin(), positions.end(), length);
  std::vector<int64_t> ones(
      inputs.count(Role::Mask) ? length + tokens.size() : 0, 1);
  std::map<size_t, Span<const int64_t>> rows;
  for (auto [role, index] : inputs)
    rows[index] =
        role == Role::Tokens
            ? tokens
            : Span<const int64_t>(role == Role::Mask ? ones : positions);
  std::vector<std::vector<int64_t>> storage(rows.size());
  std::vector<Value> values;
  values.reserve(rows.size());
  for (auto [index, row] : rows)
    values.push_back(
        makeRow(method.getInput(index), row, storage[values.size()]));
  Result<std::vector<Value>> outputs = module->run(method, values);
  PRECAST_RETURN_IF_ERROR(outputs.status());
  PRECAST_RETURN_IF_ERROR(readLogits(outputs->front().tensor));
  length += tokens.size();
  return {};
}

Status Decoder::readLogits(const Tensor &output) {
  size_t rowBytes = logits.size() * getElementBytes(output.type);
  if (getByteSize(output) == 0 ||
      uint64_t(output.extents[output.rank - 1]) != logits.size())
    return invalid("expected rows of {} logits, found {}", logits.size(),
                   output.getShape());
  kernels::castElements(output.type,
                        static_cast<const char *>(output.data) +
                            getByteSize(output) - rowBytes,
                        ElementType::F32, logits.data(), logits.size());
  if (std::any_of(logits.begin(), logits.end(),
                  [](float each) { return std::isnan(each); }) ||
      std::isinf(*std::max_element(logits.begin(), logits.end())))
    return Status(StatusCode::RunFailed, "the logits are not finite");
  return {};
}

} // namespace precast::generate
