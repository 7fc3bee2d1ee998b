# In the preset `fuzz` these are libFuzzer's. Elsewhere they replay the files that they are given.

add_library(PrecastFuzz OBJECT Fuzz.cpp)
target_include_directories(PrecastFuzz PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(PrecastFuzz PUBLIC -Wall -Wextra)
target_compile_definitions(PrecastFuzz PRIVATE
  PRECAST_FROZEN="${PROJECT_SOURCE_DIR}/test/compatibility/v1")
if(PRECAST_USE_LIBFUZZER)
  target_link_options(PrecastFuzz INTERFACE -fsanitize=fuzzer)
else()
  target_sources(PrecastFuzz PRIVATE Replay.cpp)
endif()

# precast_fuzzer(NAME LIBRARIES...)
function(precast_fuzzer name)
  string(TOLOWER precast-fuzz-${name} target)
  add_executable(${target} ${name}.cpp)
  target_link_libraries(${target} PRIVATE PrecastFuzz ${ARGN})
endfunction()

precast_fuzzer(Numpy PrecastNumpy)
precast_fuzzer(Program PrecastModule)
precast_fuzzer(Qnn PrecastQnnRuntime)
precast_fuzzer(Tvm PrecastTensors)

precast_fuzzer(Encodings PrecastPipeline)
precast_fuzzer(Onnx PrecastPipeline)
precast_fuzzer(Pt2 PrecastPipeline ${PRECAST_LIBZIP_LIBRARY})
precast_fuzzer(Report PrecastReport)
precast_fuzzer(Samples PrecastSamples)
