#ifndef PRECAST_RUNTIME_BINDINGS_C_HEAPPLATFORM_H
#define PRECAST_RUNTIME_BINDINGS_C_HEAPPLATFORM_H

#include "precast/tensor.h"

#include <cstdlib>

namespace precast::runtime::c {

/// For tools. The library of tensors itself must not need a heap.
inline precast_platform getHeapPlatform() {
  precast_platform heap = {};
  heap.struct_size = sizeof(heap);
  heap.allocate = [](void *, size_t size) {
    void *memory = nullptr;
    return posix_memalign(&memory, PRECAST_ALIGNMENT, size) == 0 ? memory
                                                                 : nullptr;
  };
  heap.release = [](void *, void *memory) { std::free(memory); };
  return heap;
}

} // namespace precast::runtime::c

#endif // PRECAST_RUNTIME_BINDINGS_C_HEAPPLATFORM_H
