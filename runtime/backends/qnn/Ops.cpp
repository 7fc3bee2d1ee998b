#include "runtime/backends/qnn/Ops.h"

#include "runtime/backends/qnn/Parameters.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"

#include <algorithm>
#include <limits>

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

constexpr std::string_view kOpPackage = "qti.aisw";
constexpr size_t kSpatialRank = 2;
constexpr int32_t kUndilated[kSpatialRank] = {1, 1};

void addInt(Step &step, int64_t value) { step.ints[step.intCount++] = value; }

void addFloat(Step &step, float value) {
  step.floats[step.floatCount++] = value;
}

/// Adds one column of a matrix, or by default all of a list.
void addInts(Step &step, Span<const int32_t> values, size_t column = 0,
             size_t columnCount = 1) {
  for (size_t index = column; index < values.size(); index += columnCount)
    addInt(step, values[index]);
}

/// QNN pairs the pads of each axis, and the kernels take two lists.
void addPads(Step &step, Parameters &parameters, size_t axisCount) {
  Span<const int32_t> pads =
      parameters.getIntegers("pad_amount", 2 * axisCount);
  addInts(step, pads, 0, 2);
  addInts(step, pads, 1, 2);
}

void setShape(Tensor &tensor, Span<const int64_t> shape) {
  tensor.rank = shape.size();
  std::copy(shape.begin(), shape.end(), tensor.extents);
}

int64_t getLastExtent(const Tensor &tensor) {
  return tensor.extents[tensor.rank - 1];
}

Status translateConvolution(Parameters &parameters, Step &step,
                            int64_t groups) {
  addInt(step, groups);
  addInts(step, parameters.getIntegers("stride", kSpatialRank));
  addInts(step, parameters.getIntegers("dilation", kSpatialRank));
  addPads(step, parameters, kSpatialRank);
  return {};
}

Status translateConv2d(Parameters &parameters, Step &step) {
  return translateConvolution(parameters, step, parameters.getInteger("group"));
}

Status translateDepthWiseConv2d(Parameters &parameters, Step &step) {
  return translateConvolution(parameters, step,
                              getLastExtent(step.operands[0]));
}

/// The kernel wants operands of one rank, so all rows go along one axis.
Status translateFullyConnected(Parameters &parameters, Step &step) {
  Tensor &input = step.operands[0];
  Tensor &output = step.getOutput();
  int64_t depth = getLastExtent(input);
  int64_t rows = getElementCount(input) / depth;
  int64_t inputMatrix[] = {rows, depth};
  int64_t outputMatrix[] = {rows, getLastExtent(output)};

  Tensor expected = input;
  if (!parameters.getFlag("keep_dims"))
    setShape(expected, inputMatrix);
  expected.extents[expected.rank - 1] = getLastExtent(output);
  PRECAST_RETURN_IF_ERROR(checkShape("output", output, expected.getShape()));
  setShape(input, inputMatrix);
  setShape(output, outputMatrix);
  // Only the weights are transposed.
  addInt(step, false);
  addInt(step, true);
  return {};
}

Status translateMatMul(Parameters &parameters, Step &step) {
  addInt(step, parameters.getFlag("transpose_in0"));
  addInt(step, parameters.getFlag("transpose_in1"));
  return {};
}

Status translatePoolMax2d(Parameters &parameters, Step &step) {
  addInts(step, parameters.getIntegers("filter_size", kSpatialRank));
  addInts(step, parameters.getIntegers("stride", kSpatialRank));
  addInts(step, kUndilated);
  addPads(step, parameters, kSpatialRank);
  // The kernel takes the rounding from the output's shape, which it checks.
  parameters.getChoice("rounding_mode", {"FLOOR", "CEIL"});
  return {};
}

Status translatePoolAvg2d(Parameters &parameters, Step &step) {
  addInt(step, parameters.getFlag("count_pad_for_edges"));
  return translatePoolMax2d(parameters, step);
}

Status translateRelu(Parameters &, Step &step) {
  addFloat(step, 0);
  addFloat(step, std::numeric_limits<float>::infinity());
  return {};
}

Status translateReluMinMax(Parameters &parameters, Step &step) {
  addFloat(step, parameters.getReal("min_value"));
  addFloat(step, parameters.getReal("max_value"));
  return {};
}

Status translateNeuron(Parameters &parameters, Step &step) {
  parameters.getChoice("operation", {"HARD_SIGMOID"});
  addFloat(step, parameters.getReal("alpha"));
  addFloat(step, parameters.getReal("beta"));
  return {};
}

Status translateAxis(Parameters &parameters, Step &step) {
  addInt(step, parameters.getInteger("axis"));
  return {};
}

Status translateSoftmax(Parameters &parameters, Step &step) {
  if (parameters.getReal("beta") != 1)
    return Status(StatusCode::Unsupported, "the simulator needs a beta of 1");
  return translateAxis(parameters, step);
}

/// The kernel always keeps the reduced axes.
Status translateReduceMean(Parameters &parameters, Step &step) {
  Span<const int32_t> axes = parameters.getAxes("axes");
  addInts(step, axes);
  if (parameters.getFlag("keep_dims"))
    return {};
  Tensor kept = step.operands[0];
  int64_t remaining[kMaxRank] = {1};
  size_t rank = 0;
  for (uint32_t axis = 0; axis < kept.rank; ++axis)
    if (std::count(axes.begin(), axes.end(), static_cast<int32_t>(axis)) != 0)
      kept.extents[axis] = 1;
    else
      remaining[rank++] = kept.extents[axis];
  PRECAST_RETURN_IF_ERROR(checkShape("output", step.getOutput(),
                                     {remaining, std::max<size_t>(rank, 1)}));
  setShape(step.getOutput(), kept.getShape());
  return {};
}

Status translateTranspose(Parameters &parameters, Step &step) {
  addInts(step, parameters.getAxes("perm"));
  return {};
}

/// The kernel takes the ends from the output's shape, which it checks.
Status translateStridedSlice(Parameters &parameters, Step &step) {
  Span<const int32_t> ranges =
      parameters.getIntegers("ranges", 3 * step.operands[0].rank);
  addInts(step, ranges, 0, 3);
  addInts(step, ranges, 2, 3);
  return {};
}

Status translatePad(Parameters &parameters, Step &step) {
  parameters.getChoice("scheme", {"CONSTANT"});
  addPads(step, parameters, step.operands[0].rank);
  addFloat(step, parameters.getReal("pad_constant_value"));
  return {};
}

struct SimulatedOp {
  std::string_view type;
  const Kernel *kernel;
  /// Turns parameters into the kernel's attributes, if it has any.
  Status (*translate)(Parameters &, Step &) = nullptr;
};

constexpr SimulatedOp kOps[] = {
    {"Conv2d", &kConv, translateConv2d},
    {"DepthWiseConv2d", &kConv, translateDepthWiseConv2d},
    {"FullyConnected", &kMatmul, translateFullyConnected},
    {"MatMul", &kMatmul, translateMatMul},
    {"PoolMax2d", &kMaxPool, translatePoolMax2d},
    {"PoolAvg2d", &kAvgPool, translatePoolAvg2d},
    {"ElementWiseAdd", &kAdd},
    {"ElementWiseSubtract", &kSub},
    {"ElementWiseMultiply", &kMul},
    {"ElementWiseDivide", &kDiv},
    {"ElementWiseMaximum", &kMax},
    {"ElementWiseMinimum", &kMin},
    {"ElementWiseSquareRoot", &kSqrt},
    {"ElementWiseNeuron", &kHardSigmoid, translateNeuron},
    {"Relu", &kClamp, translateRelu},
    {"ReluMinMax", &kClamp, translateReluMinMax},
    {"Sigmoid", &kSigmoid},
    {"Tanh", &kTanh},
    {"HardSwish", &kHardSwish},
    {"Softmax", &kSoftmax, translateSoftmax},
    {"ReduceMean", &kReduceMean, translateReduceMean},
    {"Reshape", &kCopy},
    {"Transpose", &kTranspose, translateTranspose},
    {"Concat", &kConcat, translateAxis},
    {"StridedSlice", &kSlice, translateStridedSlice},
    {"Pad", &kPad, translatePad},
    {"Quantize", &kQuantize},
    {"Convert", &kQuantize},
    {"Dequantize", &kDequantize},
};

const SimulatedOp *findOp(const schema::qnn::Node &node) {
  for (const SimulatedOp &op : kOps)
    if (op.type == toView(node.type()) && toView(node.package()) == kOpPackage)
      return &op;
  return nullptr;
}

} // namespace

KernelCall Step::getCall() const {
  KernelCall call;
  call.inputs = operands.slice(0, operands.size() - 1);
  call.outputs = {&getOutput(), 1};
  call.ints = {ints, intCount};
  call.floats = {floats, floatCount};
  return call;
}

Status prepareStep(const schema::qnn::Node &node, Step &step) {
  const SimulatedOp *op = findOp(node);
  if (!op)
    return Status(StatusCode::Unsupported, "the simulator has no op {} in {}",
                  node.type()->c_str(), node.package()->c_str());
  step.kernel = op->kernel;
  Parameters parameters(node);
  if (op->translate)
    PRECAST_RETURN_IF_ERROR(op->translate(parameters, step));
  PRECAST_RETURN_IF_ERROR(parameters.finish());
  return step.kernel->check(step.getCall());
}

} // namespace precast::runtime::qnn
