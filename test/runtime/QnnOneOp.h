// Runs a graph of one op on the simulator.

#ifndef PRECAST_TEST_RUNTIME_QNNONEOP_H
#define PRECAST_TEST_RUNTIME_QNNONEOP_H

#include "test/runtime/QnnGraph.h"

namespace precast::test {

using Tensors = std::vector<TestTensor>;
using Parameters = std::map<std::string, QnnValue>;

QnnGraph describeOp(QnnNode node, const Tensors &inputs,
                    const Tensors &outputs);

runtime::Status tryOp(const QnnNode &node, const Tensors &inputs,
                      const Tensors &outputs);

/// The result as it is stored, with the type and encoding of `output`.
Values runInto(const std::string &type, const Tensors &inputs,
               const TestTensor &output, const Parameters &parameters = {});

/// For a result of float32.
Values runOp(const std::string &type, const Tensors &inputs, const Ints &shape,
             const Parameters &parameters = {});

/// Booleans are 0 and 1.
Values getValues(TestTensor tensor);

TestTensor i32(Ints shape, const Values &values = {});
TestTensor bools(Ints shape, const Values &values = {});
TestTensor dequantize(const TestTensor &tensor);

} // namespace precast::test

#endif // PRECAST_TEST_RUNTIME_QNNONEOP_H
