find_package(CLI11 REQUIRED)

add_executable(precast Main.cpp)
target_link_libraries(precast PRIVATE PrecastInspect PrecastPipeline CLI11::CLI11)
target_compile_definitions(precast PRIVATE PRECAST_VERSION="${PROJECT_VERSION}")
# CLI11 reports wrong usage by throwing.
set_source_files_properties(Main.cpp PROPERTIES COMPILE_OPTIONS -fexceptions)
