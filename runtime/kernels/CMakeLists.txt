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
