# libzip's own CMake package insists on its command-line tools, which Debian
# packages apart.
find_path(PRECAST_LIBZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(PRECAST_LIBZIP_LIBRARY zip REQUIRED)

precast_add_runtime_library(PrecastNumpy
  Array.cpp
  NpyHeader.cpp
  Reader.cpp
  ReplaceFile.cpp
  Writer.cpp)
target_include_directories(PrecastNumpy SYSTEM PRIVATE
  ${PRECAST_LIBZIP_INCLUDE_DIR})
target_link_libraries(PrecastNumpy
  PUBLIC PrecastRuntimeCore
  PRIVATE PrecastKernels PrecastPlatform ${PRECAST_LIBZIP_LIBRARY})
