# Every model in a folder, for each of several CPUs:
#
#   cmake -S matrix -B build -G Ninja -DCMAKE_PREFIX_PATH=/opt/precast -DMODELS=/path/to/models
#   cmake --build build
#
# The compiles run in parallel, and a rebuild redoes only those whose files changed.

cmake_minimum_required(VERSION 3.20)
project(Matrix LANGUAGES CXX)
find_package(Precast REQUIRED COMPONENTS Tools)

set(MODELS "" CACHE PATH "A folder of .onnx and .pt2 files")
set(CPUS x86-64-v3 aarch64 aarch64-i8mm CACHE STRING "As `precast targets` lists them")

file(GLOB models CONFIGURE_DEPENDS ${MODELS}/*.onnx ${MODELS}/*.pt2)
foreach(model IN LISTS models)
  cmake_path(GET model STEM LAST_ONLY name)
  foreach(cpu IN LISTS CPUS)
    string(MAKE_C_IDENTIFIER ${name}_${cpu} target)
    precast_add_model(${target} MODEL ${model} TARGET ${cpu} OUTPUT ${cpu}/${name}.precast)
  endforeach()
endforeach()
