add_executable(precast-generate Decoder.cpp Generate.cpp Main.cpp Sampler.cpp)
target_link_libraries(precast-generate PRIVATE PrecastInputFiles PrecastJsonText PrecastUsage)
target_compile_options(precast-generate PRIVATE -Wall -Wextra)
set_target_properties(precast-generate PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
install(TARGETS precast-generate COMPONENT Tools)
