#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_GRAPHTENSOR_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_GRAPHTENSOR_H

#include "runtime/backends/qnn/TensorDescription.h"
#include "runtime/backends/qnn/sim/RegisteredMemory.h"
#include "runtime/platform/Buffer.h"

namespace precast::runtime::qnn {

enum class MemoryKind : uint8_t { None, Borrowed, Owned, Handle };

/// A tensor of a simulated graph. Moving it moves neither its name, its data
/// nor its quantization.
class GraphTensor {
public:
  /// The arrays of `description` must outlive the tensor. Its name is copied,
  /// and may be empty for the graph to choose one.
  static Result<GraphTensor> create(const TensorDescription &description);

  /// It owns a copy of any data that the description holds, and has no dynamic
  /// extent unless that has flags.
  static Result<GraphTensor> rebuild(const schema::qnn::Tensor &serialized);

  const TensorDescription &getDescription() const { return description; }
  std::string_view getName() const { return description.name; }
  Role getRole() const { return description.role; }
  uint64_t getByteSize() const { return description.getByteSize(); }
  /// It has none until a graph takes it.
  std::optional<uint32_t> getId() const { return id; }

  /// As the kernels take it, with no data. Blocks have no quantization there.
  Tensor getView() const;
  /// Minus each offset of the encoding.
  Span<const int32_t> getZeroPoints() const;

  /// Gives it zeros of its own.
  Status allocate();
  /// Gives it its own copy of exactly its size.
  Status fill(Span<const uint8_t> bytes);
  /// The bytes must last for as long as they are its memory.
  Status borrow(Span<uint8_t> bytes);
  /// The handle is looked up at each execution.
  void attach(MemoryHandle newHandle, uint64_t offset = 0);

  MemoryKind getMemoryKind() const { return memoryKind; }
  Result<Span<uint8_t>> getData(const RegisteredMemory &registered) const;

private:
  friend class Graph;

  Status setName(std::string_view newName);
  Status checkBuffer(Span<const uint8_t> bytes) const;
  void setMemory(MemoryKind kind, Span<uint8_t> bytes, Buffer owner = {});

  TensorDescription description;
  std::optional<uint32_t> id;
  /// By a node that its graph has so far.
  bool isWritten = false;
  Buffer name;
  /// The zero points, and then the scale of an encoding that has only one.
  Buffer quantization;

  MemoryKind memoryKind = MemoryKind::None;
  Span<uint8_t> data;
  Buffer ownedData;
  MemoryHandle handle = {};
  uint64_t handleOffset = 0;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_GRAPHTENSOR_H
