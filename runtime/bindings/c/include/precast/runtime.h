// Loads and runs programs. Methods, inputs and outputs go by their positions.

#ifndef PRECAST_RUNTIME_H
#define PRECAST_RUNTIME_H

#include "precast/tensor.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming): C's own convention.

/// Immutable, so threads may share it. Its sessions keep it alive.
typedef struct precast_program precast_program;
/// An arena, state and bindings. It serves one thread at a time.
typedef struct precast_session precast_session;
/// Owns made-up input tensors.
typedef struct precast_inputs precast_inputs;

/// Flags for loading.
enum { PRECAST_LOAD_SKIP_WEIGHTS_HASH = 1 };

/// Maps the program, and the weights beside it.
precast_status precast_program_load_file(const char *path, uint32_t flags,
                                         precast_program **program,
                                         precast_error *error);

/// Both ranges must outlive the program and its sessions. A misaligned one is
/// copied.
precast_status precast_program_load_memory(const void *bytes, size_t size,
                                           const void *weights,
                                           size_t weights_size, uint32_t flags,
                                           precast_program **program,
                                           precast_error *error);

/// The descriptors stay the caller's, and may be closed at once. A range at a
/// misaligned offset is copied.
precast_status precast_program_load_descriptor(
    int descriptor, uint64_t offset, uint64_t size, int weights_descriptor,
    uint64_t weights_offset, uint64_t weights_size, uint32_t flags,
    precast_program **program, precast_error *error);

void precast_program_release(precast_program *program);

typedef int32_t precast_value_kind;
enum {
  PRECAST_VALUE_TENSOR = 0,
  PRECAST_VALUE_INT = 1,
  PRECAST_VALUE_FLOAT = 2,
  PRECAST_VALUE_BOOL = 3
};

/// Pointers in this and the next struct last as long as the program.
typedef struct precast_method_info {
  size_t struct_size;
  const char *name;
  size_t input_count;
  size_t output_count;
  uint64_t arena_bytes;
} precast_method_info;

typedef struct precast_port_info {
  size_t struct_size;
  const char *name;
  precast_value_kind kind;
  /// The model was exported for one value of this scalar: leave it unbound.
  bool is_fixed;
  /// The bounds of an int.
  int64_t min_value;
  int64_t max_value;
  DLDataType type;
  int32_t rank;
  int64_t min_shape[PRECAST_MAX_RANK];
  int64_t max_shape[PRECAST_MAX_RANK];
  /// The layout, in elements, and the size; both at the greatest shape.
  int64_t strides[PRECAST_MAX_RANK];
  size_t bytes;
  /// real = (stored - zero_point) * scale. No scales if it is not quantized.
  size_t scale_count;
  const float *scales;
  const int32_t *zero_points;
  /// -1 if one scale serves the whole tensor.
  int32_t scale_axis;
} precast_port_info;

size_t precast_program_method_count(const precast_program *program);
precast_status precast_program_find_method(const precast_program *program,
                                           const char *name, size_t *method,
                                           precast_error *error);
precast_status precast_program_find_input(const precast_program *program,
                                          size_t method, const char *name,
                                          size_t *input, precast_error *error);
precast_status precast_program_find_output(const precast_program *program,
                                           size_t method, const char *name,
                                           size_t *output,
                                           precast_error *error);
precast_status precast_program_describe_method(const precast_program *program,
                                               size_t method,
                                               precast_method_info *info,
                                               precast_error *error);
precast_status precast_program_describe_input(const precast_program *program,
                                              size_t method, size_t input,
                                              precast_port_info *info,
                                              precast_error *error);
precast_status precast_program_describe_output(const precast_program *program,
                                               size_t method, size_t output,
                                               precast_port_info *info,
                                               precast_error *error);

/// Does the items [begin, end), and never blocks.
typedef void (*precast_task)(void *task_context, int64_t begin, int64_t end,
                             uint32_t worker);

/// Flags for sessions.
enum { PRECAST_SESSION_REFUSE_MACHINE_CODE = 1 };

/// What runs `qnn` graphs: Qualcomm's libraries, or the bundled simulator.
enum { PRECAST_QNN_DRIVER_HTP = 0, PRECAST_QNN_DRIVER_SIM = 1 };

/// How the NPU trades speed for power.
enum {
  PRECAST_QNN_PERFORMANCE_DEFAULT = 0,
  PRECAST_QNN_PERFORMANCE_BURST = 1,
  PRECAST_QNN_PERFORMANCE_SUSTAINED_HIGH_PERFORMANCE = 2,
  PRECAST_QNN_PERFORMANCE_HIGH_PERFORMANCE = 3,
  PRECAST_QNN_PERFORMANCE_BALANCED = 4,
  PRECAST_QNN_PERFORMANCE_LOW_BALANCED = 5,
  PRECAST_QNN_PERFORMANCE_HIGH_POWER_SAVER = 6,
  PRECAST_QNN_PERFORMANCE_POWER_SAVER = 7,
  PRECAST_QNN_PERFORMANCE_LOW_POWER_SAVER = 8,
  PRECAST_QNN_PERFORMANCE_EXTREME_POWER_SAVER = 9
};

/// Zeros, or a null pointer to it, give the defaults.
typedef struct precast_session_options {
  size_t struct_size;
  uint32_t flags;
  /// Workers, the caller among them; 0 stands for 1.
  uint32_t threads;
  /// The application's own pool; the session then starts no thread. It calls
  /// `task` on ranges that cover [0, items) once, and returns when all are
  /// done. Ranges that run at once get different values of `worker`, below
  /// `threads`.
  void (*parallel_for)(void *context, int64_t items, precast_task task,
                       void *task_context);
  void *parallel_context;
  uint32_t qnn_driver;
  uint32_t qnn_performance_mode;
  /// The folder of ONNX Runtime and Qualcomm's libraries. By default the one in
  /// PRECAST_QNN_LIBS, or else wherever the system's loader finds them.
  const char *qnn_libraries;
  /// This device's, as in "SM8650". By default it is detected.
  const char *qnn_soc;
  /// In one run. By default 2^24.
  uint64_t max_loop_trips;
  /// For the session with a method's inputs and outputs. By default all that
  /// the machine has.
  uint64_t max_ram_bytes;
} precast_session_options;

/// The bytes of a session's arena, state, scratch and bookkeeping together.
precast_status
precast_program_memory_bytes(const precast_program *program,
                             const precast_session_options *options,
                             size_t *bytes, precast_error *error);

precast_status precast_session_create(precast_program *program,
                                      const precast_session_options *options,
                                      precast_session **session,
                                      precast_error *error);
void precast_session_release(precast_session *session);

/// Its pointers last as long as the session.
typedef struct precast_delegate_info {
  size_t struct_size;
  /// As in "qnn".
  const char *backend;
  /// The program has another way to do its work.
  bool is_optional;
  bool is_loaded;
  /// Why it is not loaded, or else empty.
  const char *reason;
} precast_delegate_info;

size_t precast_session_delegate_count(const precast_session *session);
precast_status precast_session_describe_delegate(const precast_session *session,
                                                 size_t delegate,
                                                 precast_delegate_info *info,
                                                 precast_error *error);

/// A binding lasts until it is replaced or refused. A tensor's data is
/// borrowed; the DLTensor itself is not kept.
precast_status precast_session_bind_tensor(precast_session *session,
                                           size_t method, size_t input,
                                           const DLTensor *tensor,
                                           precast_error *error);
precast_status precast_session_bind_int(precast_session *session, size_t method,
                                        size_t input, int64_t value,
                                        precast_error *error);
precast_status precast_session_bind_float(precast_session *session,
                                          size_t method, size_t input,
                                          double value, precast_error *error);
precast_status precast_session_bind_bool(precast_session *session,
                                         size_t method, size_t input,
                                         bool value, precast_error *error);

/// Every tensor output needs a buffer that overlaps no other.
precast_status precast_session_bind_output(precast_session *session,
                                           size_t method, size_t output,
                                           void *buffer, size_t size,
                                           precast_error *error);

/// Allocates nothing, though the libraries of the htp driver may. The session
/// stays usable after a failure.
precast_status precast_session_run(precast_session *session, size_t method,
                                   precast_error *error);

/// What the method's last run gave. `tensor` is pointed at the bound buffer,
/// and at `shape`, which has room for PRECAST_MAX_RANK extents.
precast_status precast_session_get_tensor(const precast_session *session,
                                          size_t method, size_t output,
                                          DLTensor *tensor, int64_t *shape,
                                          precast_error *error);
precast_status precast_session_get_int(const precast_session *session,
                                       size_t method, size_t output,
                                       int64_t *value, precast_error *error);
precast_status precast_session_get_float(const precast_session *session,
                                         size_t method, size_t output,
                                         double *value, precast_error *error);
precast_status precast_session_get_bool(const precast_session *session,
                                        size_t method, size_t output,
                                        bool *value, precast_error *error);

void precast_session_reset_state(precast_session *session);

enum { PRECAST_FILL_ONES = 0, PRECAST_FILL_RANDOM = 1 };

/// Zeros, or a null pointer to it, give the defaults.
typedef struct precast_input_options {
  size_t struct_size;
  uint32_t fill;
  uint32_t seed;
  /// By default 1,024 inputs and 1 GiB.
  size_t max_inputs;
  size_t max_bytes;
} precast_input_options;

/// Allocates, fills and binds every tensor input, and leaves scalars alone.
precast_status
precast_session_prepare_inputs(precast_session *session, size_t method,
                               const precast_input_options *options,
                               precast_inputs **inputs, precast_error *error);
void precast_inputs_release(precast_inputs *inputs);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}
#endif

#endif // PRECAST_RUNTIME_H
