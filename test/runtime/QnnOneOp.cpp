#include "test/runtime/QnnOneOp.h"

namespace precast::test {

QnnGraph describeOp(QnnNode node, const Tensors &inputs,
                    const Tensors &outputs) {
  QnnGraph graph;
  for (uint32_t index = 0; index < inputs.size(); ++index) {
    node.inputs.push_back(graph.tensors.size());
    graph.tensors.push_back(describe(inputs[index], Role::AppWrite, index));
  }
  for (uint32_t index = 0; index < outputs.size(); ++index) {
    node.outputs.push_back(graph.tensors.size());
    graph.tensors.push_back(describe(outputs[index], Role::AppRead, index));
  }
  graph.nodes = {node};
  return graph;
}

runtime::Status tryOp(const QnnNode &node, const Tensors &inputs,
                      const Tensors &outputs) {
  return simulate(describeOp(node, inputs, outputs).serialize(), inputs,
                  outputs);
}

Values getValues(TestTensor tensor) {
  if (tensor.type == Type::Bool)
    tensor.type = Type::U8;
  return tensor.getValues();
}

Values runInto(const std::string &type, const Tensors &inputs,
               const TestTensor &output, const Parameters &parameters) {
  Tensors outputs = {output};
  EXPECT_TRUE(succeeds(tryOp({type, {}, {}, parameters}, inputs, outputs)))
      << type;
  return getValues(outputs[0]);
}

Values runOp(const std::string &type, const Tensors &inputs, const Ints &shape,
             const Parameters &parameters) {
  return runInto(type, inputs, f32(shape), parameters);
}

TestTensor i32(Ints shape, const Values &values) {
  return {Type::I32, std::move(shape), values};
}

TestTensor bools(Ints shape, const Values &values) {
  TestTensor tensor(Type::U8, std::move(shape), values);
  tensor.type = Type::Bool;
  return tensor;
}

TestTensor dequantize(const TestTensor &tensor) {
  if (tensor.scales.empty())
    return tensor;
  TestTensor real = f32(tensor.shape);
  for (int64_t index = 0; index < tensor.count(); ++index)
    real.set(index, float(tensor.getCentered(index)) * tensor.getScale());
  return real;
}

} // namespace precast::test
