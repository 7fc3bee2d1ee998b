find_package(Threads REQUIRED)

precast_add_runtime_library(PrecastPlatform
  CpuFeatures.cpp
  Mapping.cpp
  ThreadPool.cpp)
target_link_libraries(PrecastPlatform PUBLIC PrecastRuntimeCore Threads::Threads)
