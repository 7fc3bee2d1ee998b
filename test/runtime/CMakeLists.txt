if(CMAKE_CROSSCOMPILING)
  find_path(PRECAST_GTEST_SOURCE googletest/src/gtest.cc REQUIRED
    PATHS /usr/src/googletest NO_CMAKE_FIND_ROOT_PATH)
  set(BUILD_GMOCK OFF)
  add_subdirectory(${PRECAST_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()
precast_find_headers(PrecastXxHash xxhash.h)
target_compile_definitions(PrecastXxHash INTERFACE XXH_INLINE_ALL)

add_executable(precast-runtime-tests
  CApiTest.cpp
  CExample.c
  ElementwiseTest.cpp
  LinearTest.cpp
  ModuleTest.cpp
  MovementTest.cpp
  OnnxModel.cpp
  PlatformTest.cpp
  ProgramBuilder.cpp
  ProgramTest.cpp
  QnnGraph.cpp
  QnnHtpTest.cpp
  QnnOneOp.cpp
  QnnOpPropertiesTest.cpp
  QnnOpsTest.cpp
  QnnPrograms.cpp
  QnnSimulatorTest.cpp
  QnnTensorTest.cpp
  QnnWeightsTest.cpp
  SessionTest.cpp
  StructureTest.cpp
  TensorApiTest.cpp)
target_link_libraries(precast-runtime-tests PRIVATE
  PrecastC PrecastCpuRuntime PrecastModule PrecastNumpy PrecastQnnRuntime
  PrecastXxHash GTest::gtest_main)
if(PRECAST_USE_LIBZIP)
  target_sources(precast-runtime-tests PRIVATE NumpyTest.cpp)
  target_link_libraries(precast-runtime-tests PRIVATE ${PRECAST_LIBZIP_LIBRARY})
endif()
target_compile_definitions(precast-runtime-tests PRIVATE
  PRECAST_HAS_HTP=$<BOOL:$<TARGET_PROPERTY:PrecastQnnRuntime,PRECAST_HAS_HTP>>)
if(TARGET precast-run AND PRECAST_USE_LIBZIP AND NOT CMAKE_CROSSCOMPILING)
  add_dependencies(precast-runtime-tests precast-run)
  target_sources(precast-runtime-tests PRIVATE QnnCommandTest.cpp)
  set_source_files_properties(QnnCommandTest.cpp PROPERTIES
    COMPILE_DEFINITIONS PRECAST_RUN="$<TARGET_FILE:precast-run>")
endif()
# Optimizing the tests would take longer than running them.
target_compile_options(precast-runtime-tests PRIVATE -O0 -Wall -Wextra)

foreach(name program cpu)
  set(schema ${CMAKE_CURRENT_SOURCE_DIR}/../../runtime/schema/${name}.fbs)
  add_custom_command(OUTPUT ${name}.bfbs DEPENDS ${schema}
    COMMAND ${PRECAST_FLATC} --binary --schema ${schema} VERBATIM)
  target_sources(precast-runtime-tests PRIVATE ${name}.bfbs)
endforeach()
set_source_files_properties(StructureTest.cpp PROPERTIES
  COMPILE_DEFINITIONS PRECAST_SCHEMAS="${CMAKE_CURRENT_BINARY_DIR}")

add_test(NAME runtime COMMAND precast-runtime-tests --gtest_filter=-Htp.*)
# Apart, so that CTest says when they were skipped, which is all or none of them.
add_test(NAME runtime-htp COMMAND precast-runtime-tests --gtest_filter=Htp.*)
set_tests_properties(runtime-htp PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")

# It replaces malloc, so it is a program of its own; test/e2e runs it.
add_executable(precast-check-allocations CheckAllocations.c)
target_link_libraries(precast-check-allocations PRIVATE PrecastShared)
target_compile_options(precast-check-allocations PRIVATE -Wall -Wextra)
set_target_properties(precast-check-allocations PROPERTIES
  BUILD_RPATH_USE_ORIGIN ON)

# The optional bindings; test/platforms runs these.
if(TARGET PrecastObjC)
  add_executable(precast-objc-tests objc/BindingTest.m)
  target_link_libraries(precast-objc-tests PRIVATE PrecastObjC)
endif()
if(TARGET PrecastAten)
  add_executable(precast-aten-tests aten/BridgeTest.cpp)
  target_link_libraries(precast-aten-tests PRIVATE PrecastAten PrecastModule)
endif()
