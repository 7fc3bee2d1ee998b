precast_add_runtime_library(PrecastModule
  BundledBackends.cpp
  LoadedProgram.cpp
  Module.cpp
  OwnedSession.cpp
  Ports.cpp
  PreparedInputs.cpp
  Timeline.cpp)
target_link_libraries(PrecastModule
  PUBLIC PrecastKernels PrecastPlatform
  # The backends that BundledBackends.cpp lists.
  PRIVATE PrecastCpuRuntime PrecastQnnRuntime)

option(PRECAST_BUILD_NUMPY "Build .npy and .npz support, which needs libzip" ON)
if(PRECAST_BUILD_NUMPY)
  add_subdirectory(numpy)
endif()
