precast_add_runtime_library(PrecastRunner
  BundledBackends.cpp
  LoadedProgram.cpp
  Ports.cpp
  Runner.cpp
  Timeline.cpp)
target_link_libraries(PrecastRunner
  PUBLIC PrecastKernels PrecastPlatform
  # The backends that BundledBackends.cpp lists.
  PRIVATE PrecastCpuRuntime PrecastQnnRuntime)

option(PRECAST_BUILD_NUMPY "Build .npy and .npz support, which needs libzip" ON)
if(PRECAST_BUILD_NUMPY)
  add_subdirectory(numpy)
endif()
