precast_find_headers(PrecastDLPack dlpack/dlpack.h)

add_library(PrecastCHeaders INTERFACE)
target_include_directories(PrecastCHeaders INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(PrecastCHeaders INTERFACE PrecastDLPack)

precast_add_runtime_library(PrecastTensors
  Boundary.cpp
  DLPack.cpp
  PageAllocator.cpp
  Tensors.cpp
  TvmReader.cpp
  TvmWriter.cpp)
target_link_libraries(PrecastTensors PUBLIC PrecastCHeaders PrecastKernels)

if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  return()
endif()

precast_add_runtime_library(PrecastC Programs.cpp Sessions.cpp)
target_link_libraries(PrecastC PUBLIC PrecastTensors PRIVATE PrecastModule)

add_library(PrecastShared SHARED
  $<TARGET_OBJECTS:PrecastC> $<TARGET_OBJECTS:PrecastTensors>)
target_link_libraries(PrecastShared PUBLIC PrecastCHeaders PRIVATE PrecastModule)
set_target_properties(PrecastShared PROPERTIES
  OUTPUT_NAME precast SOVERSION 1 LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(APPLE)
  target_link_options(PrecastShared PRIVATE "LINKER:-exported_symbol,_precast_*")
else()
  target_link_options(PrecastShared PRIVATE LINKER:--gc-sections
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
