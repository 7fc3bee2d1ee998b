add_executable(precast-opt Main.cpp)
target_link_libraries(precast-opt PRIVATE PrecastPipeline)
