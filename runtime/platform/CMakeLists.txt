precast_add_runtime_library(PrecastPlatform CpuFeatures.cpp)
target_link_libraries(PrecastPlatform PUBLIC PrecastRuntimeCore)

if(PRECAST_HAS_OS)
  find_package(Threads REQUIRED)
  target_sources(PrecastPlatform PRIVATE Mapping.cpp SharedMemory.cpp ThreadPool.cpp)
  target_link_libraries(PrecastPlatform PUBLIC Threads::Threads)
endif()
