precast_add_runtime_library(PrecastQnnRuntime
  FinalizedGraph.cpp
  Ops.cpp
  Parameters.cpp
  Simulator.cpp
  Verifier.cpp)
target_link_libraries(PrecastQnnRuntime
  PUBLIC PrecastRuntimeCore
  PRIVATE PrecastKernels)
