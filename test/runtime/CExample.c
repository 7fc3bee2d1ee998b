// The examples of docs/c-api.md, compiled as C.

#include "precast/runtime.h"

precast_status runSquares(const char *path, float *x, float *y,
                          precast_error *error) {
  precast_program *program = NULL;
  precast_session *session = NULL;
  int64_t shape[] = {2, 3};
  DLTensor input = {x, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, NULL, 0};
  size_t method = 0;

  precast_status status = precast_program_load_file(path, 0, &program, error);
  if (!status)
    status = precast_program_find_method(program, "forward", &method, error);
  if (!status)
    status = precast_session_create(program, NULL, &session, error);
  precast_program_release(program);
  if (!status)
    status = precast_session_bind_tensor(session, method, 0, &input, error);
  if (!status)
    status = precast_session_bind_output(session, method, 0, y,
                                         6 * sizeof(float), error);
  if (!status)
    status = precast_session_run(session, method, error);
  precast_session_release(session);
  return status;
}

precast_status saveZeros(void *file, size_t capacity, size_t *size,
                         precast_error *error) {
  static uint8_t memory[8192];
  precast_platform platform = {.struct_size = sizeof(platform)};
  DLTensor *tensor = NULL;
  int64_t shape[] = {2, 3};

  precast_status status =
      precast_platform_use_pages(&platform, memory, sizeof(memory), 256, error);
  if (!status)
    status = precast_tensor_allocate(&platform, (DLDataType){kDLInt, 8, 1}, 2,
                                     shape, &tensor, error);
  if (!status)
    status = precast_tensor_save(tensor, file, capacity, size, error);
  precast_tensor_release(tensor);
  return status;
}
