add_executable(precast-generate Decoder.cpp Generate.cpp Main.cpp Sampler.cpp)
target_link_libraries(precast-generate PRIVATE PrecastModule PrecastJsonText PrecastCLI11)
target_compile_options(precast-generate PRIVATE -Wall -Wextra)
set_target_properties(precast-generate PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
