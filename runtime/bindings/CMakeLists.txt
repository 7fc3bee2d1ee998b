option(PRECAST_BUILD_C_API "Build the C API, which needs DLPack's header" ON)
if(PRECAST_BUILD_C_API)
  add_subdirectory(c)
endif()

if(PRECAST_BUILD_OBJC)
  add_subdirectory(objc)
endif()

option(PRECAST_BUILD_ATEN "Build the bridge to PyTorch, which needs libtorch" OFF)
if(PRECAST_BUILD_ATEN)
  add_subdirectory(aten)
endif()
