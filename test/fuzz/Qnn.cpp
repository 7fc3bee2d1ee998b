// A `qnn` blob, which the simulator runs on the tensors that it declares.

#include "runtime/backends/qnn/Arguments.h"
#include "runtime/backends/qnn/QnnBackend.h"
#include "runtime/backends/qnn/TensorDescription.h"
#include "runtime/core/Sizes.h"
#include "test/fuzz/Repair.h"

#include <vector>

namespace precast::fuzz {

using namespace runtime;

static constexpr uint64_t kMaxBytes = 1 << 16;

static void run(const Backend &backend, void *instance,
                const schema::qnn::Graph &graph) {
  qnn::ArgumentCounts counts = qnn::countArguments(graph);
  std::vector<Tensor> inputs(counts.inputs), outputs(counts.outputs);
  for (const schema::qnn::Tensor *tensor : *graph.tensors())
    if (const schema::qnn::Argument *argument = tensor->memory_as_Argument())
      (qnn::isOutput(tensor->role()) ? outputs : inputs).at(argument->index()) =
          qnn::TensorDescription::read(*tensor).getLayout();
  if (graph.workspace_bytes() != 0)
    outputs.push_back(
        {ElementType::U8, 1, {int64_t(graph.workspace_bytes())}, {}, nullptr});

  std::vector<Buffer> buffers;
  for (std::vector<Tensor> *side : {&inputs, &outputs})
    for (Tensor &tensor : *side) {
      Buffer &buffer = buffers.emplace_back(
          std::move(*Buffer::allocate(getByteSize(tensor))));
      // As indices these are 0 to 2, and as bytes or floats they vary.
      for (size_t index = 0; index < buffer.size(); ++index)
        buffer.data()[index] = index % 8 == 0 ? index % 3 : 0;
      tensor.data = buffer.data();
    }
  DelegateCall call;
  call.inputs = inputs;
  call.outputs = outputs;
  std::ignore = backend.execute(instance, call);
}

void test(std::string_view input) {
  Buffer blob = ProgramFiles::copy(input);
  qnn::QnnBackend backend({qnn::Driver::Simulator});
  if (!backend.checkAvailable(blob).ok())
    return;
  const schema::qnn::Graph &graph = *schema::qnn::GetGraph(blob.data());
  bool isSmall = graph.workspace_bytes() <= kMaxBytes;
  for (const schema::qnn::Tensor *tensor : *graph.tensors())
    isSmall &= qnn::TensorDescription::read(*tensor).getByteSize() <= kMaxBytes;

  Buffer instance =
      std::move(*Buffer::allocate(backend.getNeeds(blob).instanceBytes));
  std::memset(instance.data(), 0, instance.size());
  if (!backend.init({blob, {}}, instance.data()).ok())
    return;
  if (isSmall)
    run(backend, instance.data(), graph);
  backend.destroy(instance.data());
}

} // namespace precast::fuzz
