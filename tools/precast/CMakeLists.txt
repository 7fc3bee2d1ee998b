find_package(CLI11 REQUIRED)

add_executable(precast
  CompareCommand.cpp
  CompileCommand.cpp
  InspectCommand.cpp
  Main.cpp
  ModelFlags.cpp
  OperatorsCommand.cpp
  QuantizeFlags.cpp
  SampleFlags.cpp)
target_link_libraries(precast PRIVATE
  PrecastCompare PrecastInspect PrecastPipeline CLI11::CLI11)
target_compile_definitions(precast PRIVATE PRECAST_VERSION="${PROJECT_VERSION}")
# CLI11 reports wrong usage by throwing.
get_target_property(sources precast SOURCES)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fexceptions)
