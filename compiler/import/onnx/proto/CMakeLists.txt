find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# A library of its own because protozero throws, and no other code may.
add_library(PrecastOnnxProto STATIC Reader.cpp Writer.cpp)
target_include_directories(PrecastOnnxProto PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(PrecastOnnxProto SYSTEM PRIVATE
  ${PROTOZERO_INCLUDE_DIR})
target_compile_options(PrecastOnnxProto PRIVATE -Wall -Wextra -fexceptions)
