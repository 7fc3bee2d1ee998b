precast_add_runtime_library(PrecastRuntimeCore
  Result.cpp
  Sizes.cpp)
target_link_libraries(PrecastRuntimeCore PRIVATE PrecastSchema)
