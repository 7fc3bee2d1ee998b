find_package(GTest REQUIRED)
find_library(PRECAST_XXHASH_LIBRARY xxhash REQUIRED)

add_executable(precast-runtime-tests
  CApiTest.cpp
  CExample.c
  ElementwiseTest.cpp
  LinearTest.cpp
  ModuleTest.cpp
  MovementTest.cpp
  NumpyTest.cpp
  PlatformTest.cpp
  ProgramBuilder.cpp
  ProgramTest.cpp
  QnnGraph.cpp
  QnnSimulatorTest.cpp
  SessionTest.cpp
  TensorApiTest.cpp)
target_link_libraries(precast-runtime-tests PRIVATE
  PrecastC PrecastCpuRuntime PrecastModule PrecastNumpy PrecastQnnRuntime
  GTest::gtest_main
  ${PRECAST_LIBZIP_LIBRARY} ${PRECAST_XXHASH_LIBRARY})
# Optimizing the tests would take longer than running them.
target_compile_options(precast-runtime-tests PRIVATE -O0 -Wall -Wextra)

add_test(NAME runtime COMMAND precast-runtime-tests)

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
