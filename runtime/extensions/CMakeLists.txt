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

add_subdirectory(numpy)
