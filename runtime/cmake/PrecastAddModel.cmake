# precast_add_model(<target> MODEL <[method=]file>... [OBJECT] [OUTPUT <file>]
#                   [TARGET <cpu>...] [QUANTIZE <scheme>] [CALIBRATION <[method=]path>...]
#                   [OPTIONS <flag>...])
#
# Compiles a model as a step of the build. docs/cmake.md describes it.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# What every CPU of the system that is being built for can run.
function(_precast_default_target result)
  if(NOT CMAKE_CROSSCOMPILING)
    set(${result} host PARENT_SCOPE)
    return()
  endif()
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
  string(REGEX REPLACE "^arm64$" aarch64 processor "${processor}")
  string(REGEX REPLACE "^amd64$" x86_64 processor "${processor}")
  set(system_Linux linux-gnu)
  set(system_Android linux-android)
  set(system_iOS apple-ios)
  set(system_Darwin apple-macosx)
  set(system_Windows windows-msvc)
  if(NOT processor MATCHES "^(aarch64|x86_64)$" OR NOT system_${CMAKE_SYSTEM_NAME})
    message(FATAL_ERROR "precast_add_model needs a TARGET for ${CMAKE_SYSTEM_NAME} on "
      "${CMAKE_SYSTEM_PROCESSOR}, such as cortex-m4f or portable; `precast targets` lists them")
  endif()
  set(${result} ${processor}-${system_${CMAKE_SYSTEM_NAME}} PARENT_SCOPE)
endfunction()

# Makes each [METHOD=]PATH absolute, and adds the paths to `sources`.
function(_precast_resolve items result)
  set(resolved)
  foreach(item IN LISTS items)
    string(REGEX MATCH "^([A-Za-z0-9_]+=)?(.*)$" item "${item}")
    cmake_path(ABSOLUTE_PATH CMAKE_MATCH_2 NORMALIZE OUTPUT_VARIABLE path)
    list(APPEND resolved "${CMAKE_MATCH_1}${path}")
    list(APPEND sources ${path})
  endforeach()
  set(${result} "${resolved}" PARENT_SCOPE)
  set(sources "${sources}" PARENT_SCOPE)
endfunction()

function(precast_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 arg OBJECT "OUTPUT;QUANTIZE"
    "MODEL;TARGET;CALIBRATION;OPTIONS")
  if(NOT arg_MODEL OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "expected precast_add_model(${target} MODEL <file>...), found: ${ARGN}")
  endif()
  # It runs on this machine, whatever the build is for.
  get_property(hints GLOBAL PROPERTY PRECAST_COMPILER_HINTS)
  find_program(PRECAST_COMPILER precast HINTS ${hints} NO_CMAKE_FIND_ROOT_PATH)
  if(NOT PRECAST_COMPILER)
    message(FATAL_ERROR "precast_add_model needs the compiler: install the component Tools or the "
      "Python package, or set PRECAST_COMPILER")
  endif()

  set(output ${target}.precast)
  if(arg_OUTPUT)
    set(output ${arg_OUTPUT})
  elseif(arg_OBJECT)
    set(output ${target}/${target}.o)
  endif()
  cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  string(REGEX REPLACE "\\.[Pp][Rr][Ee][Cc][Aa][Ss][Tt]$" "" companion ${output})
  string(APPEND companion .weights)

  if(NOT arg_TARGET)
    _precast_default_target(arg_TARGET)
  endif()
  list(JOIN arg_TARGET , cpus)
  set(flags --target ${cpus} ${arg_OPTIONS})
  if(arg_QUANTIZE)
    list(APPEND flags --quantize ${arg_QUANTIZE})
  endif()
  if(arg_OBJECT)
    cmake_path(REPLACE_EXTENSION output LAST_ONLY h OUTPUT_VARIABLE companion)
    list(APPEND flags --emit object)
  endif()

  # The depfile lists all that was read, but these may first have to be made.
  set(sources)
  _precast_resolve("${arg_MODEL}" models)
  _precast_resolve("${arg_CALIBRATION}" samples)
  list(TRANSFORM samples PREPEND --calibration=)
  list(APPEND flags ${samples})

  add_custom_command(OUTPUT ${output} ${companion}
    COMMAND ${PRECAST_COMPILER} compile ${models} -o ${output} --depfile ${output}.d ${flags}
    DEPENDS ${PRECAST_COMPILER} ${sources}
    DEPFILE ${output}.d
    COMMENT "Compiling the model ${target}"
    VERBATIM)
  if(arg_OBJECT)
    add_library(${target} STATIC ${output} ${companion})
    target_include_directories(${target} INTERFACE ${folder})
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    list(FILTER languages INCLUDE REGEX "^(C|CXX)$")
    list(GET languages 0 language)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE ${language})
  else()
    add_custom_target(${target} ALL DEPENDS ${output})
    set_target_properties(${target} PROPERTIES
      PRECAST_PROGRAM ${output} PRECAST_WEIGHTS ${companion})
  endif()
endfunction()

cmake_policy(POP)
