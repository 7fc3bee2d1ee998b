precast_find_headers(PrecastCLI11 CLI/CLI.hpp)

add_library(PrecastUsage STATIC Usage.cpp)
target_include_directories(PrecastUsage PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/../..)
target_link_libraries(PrecastUsage PUBLIC PrecastCLI11)
target_compile_features(PrecastUsage PUBLIC cxx_std_17)
target_compile_definitions(PrecastUsage PRIVATE PRECAST_VERSION="${PRECAST_VERSION}")

add_library(PrecastJsonText STATIC Json.cpp)
target_link_libraries(PrecastJsonText PRIVATE PrecastModule)

add_library(PrecastInputFiles STATIC Inputs.cpp Methods.cpp TensorFiles.cpp)
target_link_libraries(PrecastInputFiles PUBLIC PrecastModule PrecastNumpy PrecastTensors)
target_compile_options(PrecastInputFiles PRIVATE -Wall -Wextra)

add_executable(precast-run
  Drivers.cpp
  Dump.cpp
  Main.cpp
  Outputs.cpp
  Profile.cpp
  Run.cpp
  Silence.cpp)
target_link_libraries(precast-run PRIVATE
  PrecastInputFiles PrecastJsonText PrecastQnnRuntime PrecastUsage)
target_compile_options(precast-run PRIVATE -Wall -Wextra)
set_target_properties(precast-run PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
install(TARGETS precast-run COMPONENT Tools)
