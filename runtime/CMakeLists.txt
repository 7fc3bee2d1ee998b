# The runtime builds as part of Precast, or alone and without LLVM.
cmake_minimum_required(VERSION 3.20)

include(cmake/Version.cmake)
include(cmake/PrecastAddModel.cmake)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(PrecastRuntime VERSION ${PRECAST_VERSION} LANGUAGES CXX)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  option(PRECAST_BUILD_RUN "Build precast-run and precast-generate, which need CLI11" OFF)
  option(PRECAST_BUILD_TESTS "Build the runtime's tests" OFF)
  if(PRECAST_BUILD_TESTS)
    enable_language(C)
  endif()
endif()
enable_language(CXX)
include(GNUInstallDirs)

option(PRECAST_BUILD_OBJC "Build the Objective-C binding" OFF)
if(PRECAST_BUILD_OBJC)
  enable_language(OBJC)
endif()

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH PRECAST_INCLUDE_ROOT)

set(PRECAST_HAS_OS ON)
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  set(PRECAST_HAS_OS OFF)
endif()

# A section for each function lets an application's linker drop the kernels and
# backends that it does not name.
function(precast_add_runtime_library name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PRECAST_INCLUDE_ROOT}>)
  target_compile_features(${name} PUBLIC cxx_std_17)
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections)
  set_target_properties(${name} PROPERTIES
    CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ${PRECAST_HAS_OS})
endfunction()

# An interface target for a library that is only headers, which suit any machine.
# Those beside them may be the build machine's, so a cross build takes a copy.
function(precast_find_headers name header)
  find_path(${name}_DIR ${header} REQUIRED PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)
  set(folder ${${name}_DIR})
  if(CMAKE_CROSSCOMPILING)
    string(REGEX MATCH "^[^/]+" top ${header})
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
    file(COPY ${${name}_DIR}/${top} DESTINATION ${folder})
  endif()
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${folder}>)
endfunction()

add_subdirectory(schema)
add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(bindings)
add_subdirectory(platform)
add_subdirectory(backends/cpu)
if(PRECAST_HAS_OS)
  add_subdirectory(backends/qnn)
  add_subdirectory(extensions)
endif()
include(cmake/Install.cmake)

if(NOT PRECAST_HAS_OS OR NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()
if(PRECAST_BUILD_RUN)
  add_subdirectory(../tools/precast-run precast-run)
  add_subdirectory(../tools/precast-generate precast-generate)
endif()
if(PRECAST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(../test/runtime test)
endif()
