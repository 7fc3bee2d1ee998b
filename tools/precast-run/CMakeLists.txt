precast_find_headers(PrecastCLI11 CLI/CLI.hpp)

add_library(PrecastJsonText STATIC Json.cpp)
target_link_libraries(PrecastJsonText PRIVATE PrecastModule)

add_executable(precast-run
  Drivers.cpp
  Dump.cpp
  Inputs.cpp
  Main.cpp
  Outputs.cpp
  Profile.cpp
  Run.cpp
  Silence.cpp
  TensorFiles.cpp)
target_link_libraries(precast-run PRIVATE
  PrecastJsonText PrecastModule PrecastNumpy PrecastQnnRuntime PrecastTensors PrecastCLI11)
target_compile_options(precast-run PRIVATE -Wall -Wextra)
set_target_properties(precast-run PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
