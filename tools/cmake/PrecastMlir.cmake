# Finds MLIR, and defines how everything that uses it is built.

find_package(MLIR REQUIRED CONFIG HINTS ${PRECAST_LLVM_ROOT})
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Precast needs MLIR 22, found ${LLVM_PACKAGE_VERSION}. "
    "Set MLIR_DIR, for example to /usr/lib/llvm-22/lib/cmake/mlir.")
endif()
find_package(LLD REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/lld)
find_program(PRECAST_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

add_library(PrecastMlir INTERFACE)
target_include_directories(PrecastMlir INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(PrecastMlir SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/generated ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
# The compiler's own time goes to LLVM and the kernels, so -O1 costs it nothing
# and builds much faster.
target_compile_options(PrecastMlir INTERFACE
  -Wall -Wextra -Wno-unused-parameter -fno-exceptions -ffp-contract=off
  $<$<CONFIG:Release>:-O1>
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_link_libraries(PrecastMlir INTERFACE MLIR LLVM)

add_custom_target(PrecastGenerated)

# Parsing these is more than half of what a typical file takes to compile.
add_library(PrecastPrecompiled OBJECT ${CMAKE_CURRENT_LIST_DIR}/Precompiled.cpp)
target_link_libraries(PrecastPrecompiled PRIVATE PrecastMlir)
add_dependencies(PrecastPrecompiled PrecastGenerated)
target_precompile_headers(PrecastPrecompiled PRIVATE
  <dialects/graph/GraphOps.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/Matchers.h>
  <mlir/IR/PatternMatch.h>
  <mlir/Pass/PassManager.h>
  <mlir/Pass/Pass.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>
  <llvm/ADT/TypeSwitch.h>)

# precast_tablegen(INPUT.td OUTPUT "FLAGS" [OUTPUT "FLAGS"]...)
# The outputs are included by the path that they would have in the source tree.
function(precast_tablegen input)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(directory ${PROJECT_BINARY_DIR}/generated/${folder})
  file(MAKE_DIRECTORY ${directory})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  set(outputs)
  while(ARGN)
    list(POP_FRONT ARGN name flags)
    separate_arguments(flags)
    set(output ${directory}/${name})
    add_custom_command(OUTPUT ${output}
      COMMAND ${PRECAST_TBLGEN} ${flags} -I${PROJECT_SOURCE_DIR} ${includes}
        ${CMAKE_CURRENT_SOURCE_DIR}/${input} -o ${output} -d ${output}.d
        --write-if-changed
      DEPENDS ${input} DEPFILE ${output}.d
      COMMENT "Generating ${folder}/${name}")
    list(APPEND outputs ${output})
  endwhile()
  string(MAKE_C_IDENTIFIER ${folder}/${input} target)
  add_custom_target(${target} DEPENDS ${outputs})
  add_dependencies(PrecastGenerated ${target})
endfunction()

# precast_passes(GROUP): declares the passes of this folder's Passes.td.
function(precast_passes group)
  precast_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name ${group}")
endfunction()

# precast_library(NAME SOURCES... [LINK LIBRARIES...])
function(precast_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC PrecastMlir ${arg_LINK})
  target_precompile_headers(${name} REUSE_FROM PrecastPrecompiled)
  add_dependencies(${name} PrecastGenerated)
endfunction()
