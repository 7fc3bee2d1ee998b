cmake_minimum_required(VERSION 3.25)
project(Precast VERSION 0.1.0 LANGUAGES C CXX)

option(PRECAST_BUILD_TESTS "Build the unit and lit tests" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_subdirectory(runtime)
add_subdirectory(tools/precast-run)
add_subdirectory(tools/precast-generate)

include(tools/cmake/PrecastMlir.cmake)
add_subdirectory(dialects)
add_subdirectory(compiler)
add_subdirectory(tools/precast)
add_subdirectory(tools/precast-opt)
include(tools/cmake/Export.cmake)

if(PRECAST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
