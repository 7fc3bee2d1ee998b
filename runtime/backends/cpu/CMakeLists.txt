precast_add_runtime_library(PrecastCpuRuntime CpuBackend.cpp)
target_link_libraries(PrecastCpuRuntime
  PUBLIC PrecastRuntimeCore
  PRIVATE PrecastPlatform)
