#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_DEVICE_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_DEVICE_H

#include "runtime/backends/qnn/sim/GraphTensor.h"
#include "runtime/backends/qnn/sim/Plan.h"

namespace precast::runtime::qnn {

/// Stands for the NPU of every SoC that a graph was compiled for.
class Device {
public:
  /// The profile must outlive the device.
  Status addSoc(const schema::qnn::Soc &soc) { return socs.append(&soc); }

  /// Checks a node against its op and against each SoC, and adds its steps to
  /// `plan`. Its ids index `tensors`.
  Status prepare(const schema::qnn::Node &node, Span<const GraphTensor> tensors,
                 Plan &plan) const;

private:
  List<const schema::qnn::Soc *> socs;
};

/// Says that an error is of this node.
Status blame(const schema::qnn::Node &node, const Status &error);

/// Whether each id of the node is below `tensorCount`.
Status checkIds(const schema::qnn::Node &node, size_t tensorCount);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_DEVICE_H
