// DLPack tensors and TVM's files, with no operating system and no global state.
//
// Tensors are on the CPU, dense and row-major, with one lane. The element types
// are those of programs, and 1-bit integers. Elements of 1 and 4 bits are
// packed, lowest bits first.

#ifndef PRECAST_TENSOR_H
#define PRECAST_TENSOR_H

#include "precast/status.h"

#include <dlpack/dlpack.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming): C's own convention.

#define PRECAST_MAX_RANK 8
#define PRECAST_ALIGNMENT 64
/// DLPack's kDLBool, which headers before 0.8 lack. It goes with 8 bits.
#define PRECAST_DL_BOOL 6

/// Where memory and randomness come from. A function that does not need a hook
/// lets it be null.
typedef struct precast_platform {
  size_t struct_size;
  void *memory_context;
  /// Aligned to PRECAST_ALIGNMENT, or null on a failure. `size` is never 0.
  void *(*allocate)(void *context, size_t size);
  void (*release)(void *context, void *memory);
  void *random_context;
  /// Fills `bytes` with uniform bits.
  precast_status (*random)(void *context, void *bytes, size_t size);
} precast_platform;

/// Points the memory hooks at an allocator of runs of pages, which keeps all
/// its state in `buffer`. `page_size` is a multiple of PRECAST_ALIGNMENT. It
/// takes no lock, so it serves one thread at a time.
precast_status precast_platform_use_pages(precast_platform *platform,
                                          void *buffer, size_t size,
                                          size_t page_size,
                                          precast_error *error);

precast_status precast_tensor_byte_size(DLDataType type, int32_t rank,
                                        const int64_t *shape, size_t *size,
                                        precast_error *error);

/// A tensor over `size` bytes of the caller's, which must outlive it.
precast_status precast_tensor_create(const precast_platform *platform,
                                     DLDataType type, int32_t rank,
                                     const int64_t *shape, void *data,
                                     size_t size, DLTensor **tensor,
                                     precast_error *error);

/// A tensor of zeros that owns its data.
precast_status precast_tensor_allocate(const precast_platform *platform,
                                       DLDataType type, int32_t rank,
                                       const int64_t *shape, DLTensor **tensor,
                                       precast_error *error);

/// The bytes of `base` from `byte_offset` on, under another type or shape. The
/// view owns no data, and is refused if it would overrun or be misaligned.
precast_status precast_tensor_view(const precast_platform *platform,
                                   const DLTensor *base, size_t byte_offset,
                                   DLDataType type, int32_t rank,
                                   const int64_t *shape, DLTensor **view,
                                   precast_error *error);

/// Floats from -1 to 1, bools as 0 or 1, and any value for integers.
precast_status precast_tensor_fill_random(const precast_platform *platform,
                                          const DLTensor *tensor,
                                          precast_error *error);

/// For what create, allocate, view and load gave.
void precast_tensor_release(DLTensor *tensor);

/// Copies the TVM tensor blob at the start of `bytes`. `consumed` may be null.
/// Elements of 1 and 4 bits may be packed or one to a byte.
precast_status precast_tensor_load(const precast_platform *platform,
                                   const void *bytes, size_t size,
                                   DLTensor **tensor, size_t *consumed,
                                   precast_error *error);

/// Writes a blob, and its length to `size`. A null `buffer` only measures.
/// Elements of 1 and 4 bits are written one to a byte, as TVM does.
precast_status precast_tensor_save(const DLTensor *tensor, void *buffer,
                                   size_t capacity, size_t *size,
                                   precast_error *error);

/// The named tensors of a TVM .params file, which it owns.
typedef struct precast_params precast_params;

precast_status precast_params_load(const precast_platform *platform,
                                   const void *bytes, size_t size,
                                   precast_params **params, size_t *consumed,
                                   precast_error *error);
size_t precast_params_count(const precast_params *params);
/// Both give null if `index` is out of range.
const char *precast_params_name(const precast_params *params, size_t index);
const DLTensor *precast_params_tensor(const precast_params *params,
                                      size_t index);
void precast_params_release(precast_params *params);

/// Like precast_tensor_save.
precast_status precast_params_save(size_t count, const char *const *names,
                                   const DLTensor *const *tensors, void *buffer,
                                   size_t capacity, size_t *size,
                                   precast_error *error);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}
#endif

#endif // PRECAST_TENSOR_H
