find_package(GTest REQUIRED)
find_library(PRECAST_XXHASH_LIBRARY xxhash REQUIRED)

add_executable(precast-runtime-tests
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
  SessionTest.cpp)
target_link_libraries(precast-runtime-tests PRIVATE
  PrecastCpuRuntime PrecastNumpy PrecastQnnRuntime PrecastModule
  GTest::gtest_main
  ${PRECAST_LIBZIP_LIBRARY} ${PRECAST_XXHASH_LIBRARY})
# Optimizing the tests would take longer than running them.
target_compile_options(precast-runtime-tests PRIVATE -O0 -Wall -Wextra)

add_test(NAME runtime COMMAND precast-runtime-tests)
