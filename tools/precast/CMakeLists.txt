find_package(CLI11 REQUIRED)

add_library(PrecastCommandLine STATIC
  CommandLine.cpp
  CompareCommand.cpp
  CompileCommand.cpp
  Crashes.cpp
  DelegateFlags.cpp
  InspectCommand.cpp
  ModelFlags.cpp
  OperatorsCommand.cpp
  QuantizeFlags.cpp
  ReportCommand.cpp
  SampleFlags.cpp
  TargetsCommand.cpp)
target_link_libraries(PrecastCommandLine
  PUBLIC PrecastCompare PrecastInspect PrecastPipeline PrecastReport
  PRIVATE CLI11::CLI11 PrecastUsage)
set_source_files_properties(Crashes.cpp PROPERTIES
  COMPILE_DEFINITIONS PRECAST_VERSION="${PRECAST_VERSION}")
# CLI11 reports wrong usage by throwing.
get_target_property(sources PrecastCommandLine SOURCES)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fexceptions)

add_executable(precast Main.cpp)
target_link_libraries(precast PRIVATE PrecastCommandLine)
