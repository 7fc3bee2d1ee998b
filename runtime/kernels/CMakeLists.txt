precast_add_runtime_library(PrecastKernels
  Attention.cpp
  Binary.cpp
  Blocks.cpp
  Cast.cpp
  Checks.cpp
  Convolution.cpp
  Indexing.cpp
  Kernels.cpp
  Logic.cpp
  Math.cpp
  MatMul.cpp
  Movement.cpp
  Normalization.cpp
  Ordering.cpp
  Pooling.cpp
  Quantize.cpp
  Reduction.cpp
  Scalars.cpp
  Staging.cpp
  StridedCopy.cpp
  Unary.cpp
  Window.cpp)
target_link_libraries(PrecastKernels PUBLIC PrecastRuntimeCore)

# Arithmetic.h rounds after every operation, wherever it is included. The other
# two flags change no result; they let sqrt and comparisons vectorize.
target_compile_options(PrecastKernels
  PUBLIC -ffp-contract=off
  PRIVATE -fno-math-errno -fno-trapping-math)

set(PRECAST_KERNELS all CACHE STRING
  "The portable kernels to include: all, or a list of names as `precast inspect` gives them")
if(NOT PRECAST_KERNELS STREQUAL "all")
  set(identifiers)
  foreach(name IN LISTS PRECAST_KERNELS)
    string(REPLACE "_" ";" words ${name})
    string(APPEND identifiers k)
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 initial)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${initial} initial)
      string(APPEND identifiers ${initial}${rest})
    endforeach()
    string(APPEND identifiers ",")
  endforeach()
  set_source_files_properties(Kernels.cpp PROPERTIES
    COMPILE_DEFINITIONS "PRECAST_KERNEL_LIST=${identifiers}")
endif()
