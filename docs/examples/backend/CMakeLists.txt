cmake_minimum_required(VERSION 3.25)
project(ExampleBackend LANGUAGES C CXX)

# Set Precast_DIR to a finished build of Precast.
if(NOT TARGET PrecastCommandLine)
  find_package(Precast REQUIRED CONFIG)
endif()

# As in Precast's own runtime, whose classes have no type information.
add_library(ExampleRuntime STATIC Runtime.cpp)
target_compile_options(ExampleRuntime PRIVATE -fno-rtti)
target_link_libraries(ExampleRuntime PUBLIC PrecastRuntimeCore)

add_executable(example-precast Compiler.cpp)
target_link_libraries(example-precast PRIVATE ExampleRuntime PrecastCommandLine)

add_executable(example-run Run.cpp)
target_link_libraries(example-run PRIVATE
  ExampleRuntime PrecastCpuRuntime PrecastModule PrecastNumpy)
