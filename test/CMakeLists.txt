add_subdirectory(fuzz)
add_subdirectory(runtime)

find_package(GTest REQUIRED)
add_executable(precast-compiler-tests
  compiler/place/CostModelTest.cpp
  compiler/quantize/NumericsTest.cpp
  compiler/support/ArenaPlannerTest.cpp
  compiler/support/SchedulerTest.cpp
  dialects/graph/ExtentTest.cpp)
target_link_libraries(precast-compiler-tests PRIVATE PrecastPartition
  PrecastQuantize PrecastSupport GTest::gtest_main)
add_test(NAME compiler COMMAND precast-compiler-tests)

# For the linters. An end-to-end test builds it, outside the tree.
add_subdirectory(../docs/examples/backend example EXCLUDE_FROM_ALL)

find_program(PRECAST_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR}
  REQUIRED)
add_test(NAME lit COMMAND ${PRECAST_LIT} --succinct --verbose
  --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}
  ${CMAKE_CURRENT_SOURCE_DIR})
