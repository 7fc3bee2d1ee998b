#include "runtime/bindings/c/Programs.h"

#include "runtime/bindings/c/Boundary.h"
#include "runtime/bindings/c/DLPack.h"
#include "runtime/extensions/Layout.h"

#include <algorithm>

using namespace precast::runtime;
using namespace precast::runtime::c;

static_assert(int(ValueKind::Tensor) == PRECAST_VALUE_TENSOR &&
              int(ValueKind::Int) == PRECAST_VALUE_INT &&
              int(ValueKind::Float) == PRECAST_VALUE_FLOAT &&
              int(ValueKind::Bool) == PRECAST_VALUE_BOOL);

static Status checkIndex(const char *noun, size_t index, size_t count) {
  if (index >= count)
    return Status(StatusCode::InvalidArgument,
                  "there is no {} {}; the count is {}", noun, index, count);
  return {};
}

Result<Method> precast_program::getMethod(size_t index) const {
  PRECAST_RETURN_IF_ERROR(
      checkIndex("method", index, loaded.get().getMethodCount()));
  return loaded.get().getMethod(index);
}

static Result<precast_program *> adopt(Result<LoadedProgram> loaded,
                                       uint32_t flags) {
  if (flags & ~uint32_t(PRECAST_LOAD_SKIP_WEIGHTS_HASH))
    return Status(StatusCode::Unsupported, "unknown flags in {}", flags);
  if (!loaded.ok())
    return loaded.status();
  if (!(flags & PRECAST_LOAD_SKIP_WEIGHTS_HASH))
    PRECAST_RETURN_IF_ERROR(loaded->checkWeightsHash());
  if (auto *program = new (std::nothrow) precast_program{std::move(*loaded)})
    return program;
  return Status(StatusCode::OutOfMemory, "cannot allocate a program");
}

precast_status precast_program_load_file(const char *path, uint32_t flags,
                                         precast_program **program,
                                         precast_error *error) {
  return produce(program, error, {path},
                 [&] { return adopt(LoadedProgram::fromFile(path), flags); });
}

precast_status precast_program_load_memory(const void *bytes, size_t size,
                                           const void *weights,
                                           size_t weightsSize, uint32_t flags,
                                           precast_program **program,
                                           precast_error *error) {
  return produce(program, error, {bytes}, [&] {
    return adopt(
        LoadedProgram::fromMemory(
            {static_cast<const uint8_t *>(bytes), size},
            {static_cast<const uint8_t *>(weights), weights ? weightsSize : 0}),
        flags);
  });
}

precast_status precast_program_load_descriptor(
    int descriptor, uint64_t offset, uint64_t size, int weightsDescriptor,
    uint64_t weightsOffset, uint64_t weightsSize, uint32_t flags,
    precast_program **program, precast_error *error) {
  return produce(program, error, {}, [&] {
    return adopt(LoadedProgram::fromDescriptor(
                     {descriptor, offset, size},
                     {weightsDescriptor, weightsOffset, weightsSize}),
                 flags);
  });
}

void precast_program_release(precast_program *program) {
  if (program && --program->owners == 0)
    delete program;
}

size_t precast_program_method_count(const precast_program *program) {
  return program ? program->loaded.get().getMethodCount() : 0;
}

precast_status precast_program_find_method(const precast_program *program,
                                           const char *name, size_t *method,
                                           precast_error *error) {
  return guard(error, {program, name, method}, [&] {
    const Program &own = program->loaded.get();
    for (*method = 0; *method < own.getMethodCount(); ++*method)
      if (own.getMethod(*method).getName() == name)
        return Status();
    // For its message, which lists the names.
    return own.findMethod(name).status();
  });
}

precast_status precast_program_find_input(const precast_program *program,
                                          size_t method, const char *name,
                                          size_t *input, precast_error *error) {
  return guard(error, {program, name, input}, [&] {
    Result<Method> own = program->getMethod(method);
    return own.ok() ? store(own->findInput(name), input) : own.status();
  });
}

precast_status precast_program_find_output(const precast_program *program,
                                           size_t method, const char *name,
                                           size_t *output,
                                           precast_error *error) {
  return guard(error, {program, name, output}, [&] {
    Result<Method> own = program->getMethod(method);
    return own.ok() ? store(own->findOutput(name), output) : own.status();
  });
}

precast_status precast_program_describe_method(const precast_program *program,
                                               size_t method,
                                               precast_method_info *info,
                                               precast_error *error) {
  return guard(error, {program, info}, [&]() -> Status {
    Result<Method> own = program->getMethod(method);
    PRECAST_RETURN_IF_ERROR(own.status());
    PRECAST_RETURN_IF_ERROR(clearInfo(*info));
    // FlatBuffers ends every string with a zero.
    info->name = own->getName().data();
    info->input_count = own->getInputCount();
    info->output_count = own->getOutputCount();
    info->arena_bytes = own->getArenaBytes();
    return {};
  });
}

static Status describePort(const PortInfo &port, precast_port_info &info) {
  PRECAST_RETURN_IF_ERROR(clearInfo(info));
  info.name = port.name.data();
  info.kind = static_cast<precast_value_kind>(port.kind);
  info.is_fixed = port.isFixed;
  if (port.kind == ValueKind::Int ||
      (port.kind == ValueKind::Bool && port.isFixed)) {
    info.min_value = port.values.min;
    info.max_value = port.values.max;
  }
  if (port.kind != ValueKind::Tensor)
    return {};
  Tensor greatest = port.tensor;
  info.type = toDLPack(greatest.type);
  info.rank = greatest.rank;
  for (uint32_t axis = 0; axis < greatest.rank; ++axis) {
    info.min_shape[axis] = port.extents[axis].min;
    info.max_shape[axis] = greatest.extents[axis] =
        std::max<int64_t>(port.extents[axis].max, 0);
  }
  std::memcpy(info.strides, getStrides(greatest).data(), sizeof(info.strides));
  info.bytes = port.bytes;
  info.scale_count = greatest.quantization.scales.size();
  info.scales = greatest.quantization.scales.data();
  info.zero_points = greatest.quantization.zeroPoints.data();
  info.scale_axis = greatest.quantization.axis;
  return {};
}

precast_status precast_program_describe_input(const precast_program *program,
                                              size_t method, size_t input,
                                              precast_port_info *info,
                                              precast_error *error) {
  return guard(error, {program, info}, [&]() -> Status {
    Result<Method> own = program->getMethod(method);
    PRECAST_RETURN_IF_ERROR(own.status());
    PRECAST_RETURN_IF_ERROR(checkIndex("input", input, own->getInputCount()));
    return describePort(own->getInput(input), *info);
  });
}

precast_status precast_program_describe_output(const precast_program *program,
                                               size_t method, size_t output,
                                               precast_port_info *info,
                                               precast_error *error) {
  return guard(error, {program, info}, [&]() -> Status {
    Result<Method> own = program->getMethod(method);
    PRECAST_RETURN_IF_ERROR(own.status());
    PRECAST_RETURN_IF_ERROR(
        checkIndex("output", output, own->getOutputCount()));
    return describePort(own->getOutput(output), *info);
  });
}
