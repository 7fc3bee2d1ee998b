precast_add_runtime_library(PrecastCpuRuntime LinkedBackend.cpp)
target_link_libraries(PrecastCpuRuntime
  PUBLIC PrecastRuntimeCore
  PRIVATE PrecastPlatform)
if(PRECAST_HAS_OS)
  target_sources(PrecastCpuRuntime PRIVATE CpuBackend.cpp)
endif()
